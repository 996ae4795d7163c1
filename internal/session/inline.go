package session

import (
	"context"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/plan"
)

// recall marks what earlier runs brought to the user's commit, in a plan that keeps no marks of its own.
func (p *Project) recall(ctx context.Context, tasks *plan.Plan, cfg *config.Config) error {
	if !tasks.Traits.KeepsNoProgress {
		return nil
	}
	last, err := p.latestRun(func(r *event.RunStarted) bool { return r.Plan == tasks.Path })
	if last == nil {
		return err
	}
	at, err := p.head(ctx)
	if err != nil {
		return err
	}
	state, _, err := engine.Replay(*last)
	if err != nil {
		return err
	}
	// What that run took as done is known only of commits that follow its own start.
	if follows, _ := p.Repo.IsAncestor(ctx, state.Run.Base.Commit, at.rev.Commit); !follows && state.Run.From != at.branch {
		return nil
	}
	fate, err := p.fateOf(ctx, state, at, cfg)
	carryOver(tasks, state, fate == merged)
	return err
}

// carryOver marks, in such a plan, what was done before a run began, and with
// landed also what the run itself finished.
func carryOver(tasks *plan.Plan, run *core.State, landed bool) {
	if !tasks.Traits.KeepsNoProgress {
		return
	}
	for i := range tasks.Tasks {
		t := &tasks.Tasks[i]
		before, known := run.Task(t.ID)
		t.Done = known && before.Complete() && hasText(before, tasks, t) && (landed || before.Commit == "")
	}
}
