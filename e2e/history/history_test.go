// Package history_test has the user, or a task, change the history or the plan that a run stands on.
package history_test

import (
	"testing"

	"pawl/internal/testkit/harness"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	harness.RunScripts(t, harness.StandInCommands)
}
