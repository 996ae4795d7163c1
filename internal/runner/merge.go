package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/view"
)

// Merge brings the starting branch's new commits through the gate, and then
// fast-forwards it, with the user's files, to the run branch. It
// has done so if the summary's outcome is complete.
func Merge(ctx context.Context, p *project.Project, id event.RunID, partial bool, listeners Listeners) (merged view.Summary, err error) {
	look, err := query.LookAt(p, id)
	if err != nil {
		return merged, err
	}
	if look.Run.InSeries() || look.Pull.Merged() {
		return merged, project.Refuse("run %s reaches %s by pull request: `pawl resume --merge` merges what is approved, and `git pull` brings it here", look.Run.Run, look.Run.From)
	}
	at, err := p.Head(ctx)
	if err != nil {
		return merged, err
	}
	if run := &look.Run; at.Branch != run.From {
		return merged, project.Refuse("run %s started from %s; switch to that, or merge %s yourself", run.Run, cmp.Or(string(run.From), "a detached HEAD"), run.Branch)
	}
	if err := unfinished(look.State, partial); err != nil && !look.Live {
		return merged, err
	}
	s, err := Open(ctx, p, Request{Resume: true, Run: look.Run.Run, ExtrasOnly: true}, listeners)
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
	if now, err := p.Head(ctx); err != nil || now != at {
		return merged, errors.Join(err, project.Refuse("your checkout moved meanwhile; run `pawl merge` again"))
	}
	if err := s.Performer.Pool.FastForward(context.WithoutCancel(ctx), at.Rev, s.State.Tip); err != nil {
		return merged, project.Refuse("%s was not merged: %v\nCommit or move what is in the way, then run `pawl merge` again.", s.State.Run.Branch, err)
	}
	s.notice(fmt.Sprintf("Merged %s into %s: %s.", s.State.Run.Branch, cmp.Or(string(at.Branch), "HEAD"), view.Count(len(s.State.Landed), "commit")))
	return merged, s.journal.Commit(&event.RunClosed{State: outcome, Merged: true})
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
	return project.Refuse("the run is not finished (%s); `pawl resume` goes on, and `pawl merge --partial` takes what has landed", view.List(open, 3))
}
