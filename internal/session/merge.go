package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/plan"
	"pawl/internal/view"
)

// Merge brings the starting branch's new commits through the gate, and then
// fast-forwards it, with the user's files, to the run branch. It
// has done so if the summary's outcome is complete.
func (p *Project) Merge(ctx context.Context, id event.RunID, partial bool, listeners Listeners) (merged view.Summary, err error) {
	look, err := p.Look(id)
	if err != nil {
		return merged, err
	}
	if look.Run.InSeries() || look.Pull.Merged() {
		return merged, Refuse("run %s reaches %s by pull request: `pawl resume --merge` merges what is approved, and `git pull` brings it here", look.Run.Run, look.Run.From)
	}
	at, err := p.head(ctx)
	if err != nil {
		return merged, err
	}
	if run := &look.Run; at.branch != run.From {
		return merged, Refuse("run %s started from %s; switch to that, or merge %s yourself", run.Run, cmp.Or(string(run.From), "a detached HEAD"), run.Branch)
	}
	if err := unfinished(look.State, partial); err != nil && !look.Live {
		return merged, err
	}
	s, err := p.Open(ctx, Request{Resume: true, Run: look.Run.Run, ExtrasOnly: true}, listeners)
	if err != nil {
		return merged, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	outcome, err := s.Drive(ctx)
	if merged = view.SummaryOf(s.State, outcome); err != nil || outcome != event.RunComplete {
		return merged, err
	}
	// The starting branch may have brought new tasks.
	if err := unfinished(s.State, partial); err != nil {
		return merged, err
	}
	if now, err := p.head(ctx); err != nil || now != at {
		return merged, errors.Join(err, Refuse("your checkout moved meanwhile; run `pawl merge` again"))
	}
	if err := s.Performer.Pool.FastForward(context.WithoutCancel(ctx), at.rev, s.State.Tip); err != nil {
		return merged, Refuse("%s was not merged: %v\nCommit or move what is in the way, then run `pawl merge` again.", s.State.Run.Branch, err)
	}
	s.notice(fmt.Sprintf("Merged %s into %s: %s.", s.State.Run.Branch, cmp.Or(string(at.branch), "HEAD"), view.Count(len(s.State.Landed), "commit")))
	return merged, s.journal.Commit(&event.RunClosed{State: outcome, Merged: true})
}

// Unmerged lists the runs from this branch that have landed work which it lacks.
func (p *Project) Unmerged(ctx context.Context) ([]event.RunStarted, error) {
	at, err := p.head(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := p.Store.Runs()
	slices.SortFunc(runs, func(a, b ledger.Run) int { return b.Began.Compare(a.Began) })
	var open []event.RunStarted
	seen := map[gitid.Branch]bool{}
	for _, run := range runs {
		started := run.Started
		replaced := seen[started.Branch]
		if seen[started.Branch] = true; replaced || started.From != at.branch || started.InSeries() || !p.hasBranch(started.Branch) {
			continue
		}
		if state, _, err := engine.Replay(run); err == nil && len(state.Landed)+len(state.Replays()) > 0 && !state.Merged && p.fateNow(ctx, state) == ongoing {
			open = append(open, started)
		}
	}
	return open, err
}

func unfinished(state *core.State, partial bool) error {
	var open []plan.TaskID
	for _, t := range state.Tasks {
		if !t.Over() && !t.Replaying() && t.Origin() == event.FromPlan {
			open = append(open, t.ID)
		}
	}
	if len(open) == 0 || partial {
		return nil
	}
	return Refuse("the run is not finished (%s); `pawl resume` goes on, and `pawl merge --partial` takes what has landed", view.List(open, 3))
}
