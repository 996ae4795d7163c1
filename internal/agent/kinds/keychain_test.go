package kinds_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	"pawl/internal/testkit/must"
)

func TestOnlyAnAgentWithALoginInTheKeychainMayWriteIt(t *testing.T) {
	for _, c := range []struct {
		kind       agent.Kind
		file, text string
		want       bool
	}{
		{agent.Claude, ".claude.json", `{"oauthAccount": {}}`, true},
		{agent.Claude, ".claude.json", `{}`, false},
		{agent.Codex, "config.toml", `cli_auth_credentials_store = "keyring"`, true},
		{agent.Codex, "config.toml", `cli_auth_credentials_store = "file"`, false},
	} {
		home := t.TempDir()
		must.Succeed(t, os.WriteFile(filepath.Join(home, c.file), []byte(c.text), 0o600))
		env := []string{"HOME=" + home, "CODEX_HOME=" + home, "CLAUDE_CONFIG_DIR="}
		needs := must.Get(kinds.New(agent.Spec{Kind: c.kind, Env: env})).Needs()
		equal(t, c.text, slices.Contains(needs.StateFiles, filepath.Join(home, "Library/Keychains")), c.want)
	}
}
