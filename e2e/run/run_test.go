// Package run_test drives the real binary through whole runs.
package run_test

import (
	"testing"

	"pawl/internal/testkit/harness"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	harness.RunScripts(t, harness.StandInCommands)
}
