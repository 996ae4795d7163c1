package config

import (
	"os"
	"testing"
)

// TestMain keeps the Claude Code settings of whoever runs the tests out of the default ladder.
func TestMain(m *testing.M) {
	_ = os.Setenv("CLAUDE_CONFIG_DIR", os.DevNull)
	_ = os.Unsetenv("ANTHROPIC_MODEL")
	m.Run()
}
