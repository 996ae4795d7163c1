package core

import (
	"strings"

	"pawl/internal/event"
)

func (s *State) needsBaseline() bool {
	if s.branch.baselineOK || len(s.policy().Baseline) == 0 || s.index.open == 0 || s.Opened.ExtrasOnly {
		return false
	}
	// A merge goes first: it may bring the mend, and its gate runs the same checks.
	return !s.landedWork() || s.branch.newChecks && s.index.merges == 0
}

func judgeBaseline(done *event.StepFinished) {
	if failed := event.Blocking(done.Result.Checks); len(failed) > 0 {
		done.Hold = &event.Reason{
			Code:    event.CodeBaselineFailed,
			Message: strings.TrimSpace(checkFailure(failed[0]).Message + " on the branch as it stands, so every task would fail it\n" + failed[0].Output),
			Fix:     "mend it, commit and run `pawl resume`; or run `pawl resume --yes` if the plan itself mends it",
		}
	}
}
