package runner

import (
	"context"
	"errors"
	"time"

	"pawl/internal/agent"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/fleetapi"
	"pawl/internal/gitid"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/proc"
	"pawl/internal/step"
)

// Request says which run to take, and how.
type Request struct {
	// Plan is as the user typed it, or empty to look for one.
	Plan, Tag string
	// Copy is a plan that no commit holds, to run in place of Plan. Its Path names it, and so its run. An opening
	// sets it for a plan that is ignored or outside the repository, and for a run that has one in its record.
	Copy      *plan.Plan
	Branch    gitid.Branch
	Selection loader.Selection
	Flags     event.Flags
	// Resume goes on with Run, or the latest run, with the flags and selection that it had.
	Resume bool
	Run    event.RunID
	// ExtrasOnly lands merges, approved plans, redos and reverts, and builds none of the plan's own tasks.
	ExtrasOnly bool
	// LeavePlanning goes on although the run's planning waits for a person.
	LeavePlanning bool
	// StopAtDoubt keeps a new run from beginning with a plan that pawl may have misread, since a person can be asked.
	StopAtDoubt bool
	// Fleet is nil in a build that cannot send steps to other machines.
	Fleet fleetapi.Fleet

	// Issues is set if the plan is made of issues. Without --pr, Copy is then that plan.
	Issues event.IssueSelection
	// Remote is set with --pr.
	Remote *Remote

	unit unitRequest
}

// Listeners hear what happens in a session. None may block.
type Listeners struct {
	// Notice is told what the user should know beside the run's own story.
	Notice    func(string)
	Activity  func(plan.TaskID, event.Role, agent.Activity)
	Observers []engine.Observer
}

// Session is one process's hold on an open run.
type Session struct {
	*Opening
	*engine.Engine

	// opened is when this process took the run.
	opened time.Time
	// journal is the engine's, and is set before there is an engine.
	journal *engine.Journal
	seen    edits
	// fleet is set once the run has joined one.
	fleet fleetapi.Executor
}

// Drive runs the loop, taking commands from other processes meanwhile.
func (s *Session) Drive(ctx context.Context) (event.RunState, error) {
	control, err := engine.Listen(s.RequirePerson, func(command engine.Request) error { return s.Submit(ctx, command) })
	if err != nil {
		return event.RunInterrupted, err
	}
	defer control.Close()
	letSleep := proc.KeepAwake(ctx)
	defer letSleep()
	if err := s.lock.Announce(control.Socket); err != nil {
		return event.RunInterrupted, err
	}
	if open := s.State.Remaining(); open > 0 && !s.State.Opened.ExtrasOnly && !s.State.Run.InSeries() {
		s.Performer.Pool.Prepare(s.State.Tip, min(open, s.localJobs()), min(open, s.Settings.CheckWorkspaces()))
	}
	s.beginToFollow()
	outcome, err := s.Loop(ctx)
	if err != nil {
		return outcome, err
	}
	ctx = context.WithoutCancel(ctx)
	return outcome, errors.Join(s.offerFixes(ctx), s.tidyRefs(ctx))
}

// tidyRefs drops the refs of work that has landed since.
func (s *Session) tidyRefs(ctx context.Context) error {
	refs := step.Refs(s.State.Run.Run)
	var unneeded []gitid.Ref
	for _, t := range s.State.Landed {
		allLanded := t.Built != nil && len(t.Built.Dropped) == 0 && !t.ByHand && !t.Reverted
		if allLanded && t.Finished.After(s.opened) {
			unneeded = append(unneeded, refs.Work(t.ID))
		}
	}
	if len(unneeded) == 0 {
		return nil
	}
	return s.Repo.DeleteRefs(ctx, unneeded...)
}
