package runner

import (
	"context"
	"slices"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/safe"
)

// refuseOverlap keeps a task from being paid for twice under two names of its
// plan, such as a release folder and one of its queues.
func (s *Session) refuseOverlap(ctx context.Context, p *plan.Plan) error {
	other, err := runs.Newest(s.Project, func(r *event.RunStarted) bool {
		return r.From == s.At.Branch && (project.InFolder(r.Plan, p.Path) || project.InFolder(p.Path, r.Plan))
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
		return here != nil && !here.Done && loader.HasText(t, p, here)
	})
	if built < 0 {
		return nil
	}
	if fate, err := runs.FateOf(ctx, s.Project, state, s.At, s.Settings); err != nil || fate != core.Ongoing {
		return err
	}
	return project.Refuse("the run of %s has built %s already, and is not merged; go on with `pawl run %s`, "+
		"or first run `pawl merge --partial --run %s`",
		state.Run.Plan, state.Landed[built].ID, safe.Word(state.Run.Plan), state.Run.Run)
}
