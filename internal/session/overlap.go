package session

import (
	"context"
	"slices"
	"strings"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/safe"
)

// refuseOverlap keeps a task from being paid for twice under two names of its
// plan, such as a release folder and one of its queues.
func (s *Session) refuseOverlap(ctx context.Context, p *plan.Plan) error {
	other, err := s.latestRun(func(r *event.RunStarted) bool {
		return r.From == s.at.branch && (inFolder(r.Plan, p.Path) || inFolder(p.Path, r.Plan))
	})
	if other == nil {
		return err
	}
	state, _, err := engine.Replay(*other)
	if err != nil {
		return err
	}
	built := slices.IndexFunc(state.Landed, func(t *core.Task) bool {
		here := p.Find(t.ID)
		return here != nil && !here.Done && hasText(t, p, here)
	})
	if built < 0 {
		return nil
	}
	if fate, err := s.fateOf(ctx, state, s.at, s.Settings); err != nil || fate != ongoing {
		return err
	}
	return Refuse("the run of %s has built %s already, and is not merged; go on with `pawl run %s`, or first run `pawl merge --partial --run %s`",
		state.Run.Plan, state.Landed[built].ID, safe.Word(state.Run.Plan), state.Run.Run)
}

func inFolder(name, folder string) bool {
	return name != folder && (folder == "." || strings.HasPrefix(name, folder+"/"))
}
