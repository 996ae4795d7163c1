package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"pawl/internal/core"
	"pawl/internal/core/dialog"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/safe"
	"pawl/internal/source"
	"pawl/internal/source/units"
	"pawl/internal/steer"
	"pawl/internal/step"
)

// PlanRequest says what to plan. Its Request names the run, the flags, and the plan to widen.
type PlanRequest struct {
	Request
	// Instruction is empty to go on with the planning that is open.
	Instruction string
	Widen       bool
	// ThenRun has the builder and the reviewer proven too, before the planner is paid.
	ThenRun bool
}

// ErrNoInstruction is returned when there is neither a sentence nor a planning to go on with.
var ErrNoInstruction = errors.New("there is nothing to plan")

// PlanningError is returned for opening a run whose intake waits for a person.
type PlanningError struct{ Run event.RunID }

func (e *PlanningError) Error() string { return e.Unwrap().Error() }

// Unwrap gives the refusal.
func (e *PlanningError) Unwrap() error {
	return project.Refuse("run %s is still being planned; `pawl resume` goes on with that", e.Run)
}

// Planning is one process's hold on a run's planning. It does not hold the run:
// each fact goes to it as an order, so the run may start or end meanwhile.
type Planning struct {
	// State is the run as of the last fact recorded here.
	State *core.State
	// Resumed is set if the planning was there already.
	Resumed bool
	// Live is set if a running process took the last fact.
	Live bool
	// Flags are those given now, and else those that the planning or its run had. Yes is never kept.
	Flags event.Flags

	session *Session
	run     ledger.Run
	policy  event.Policy
	ground  dialog.Context
	// merged is the branch's last run, if that was merged and this one is new.
	merged *core.State
	// yes is set if --yes was given now, and rehearsed once the rehearsal has passed.
	yes, rehearsed bool
}

// planningLock names the right to plan into a branch's run. No branch can have this name.
func planningLock(branch gitid.Branch) gitid.Branch { return branch + ":planning" }

// Plan takes the planning that the request continues, or opens one: in the run
// that is in progress, or in a new one. When it returns, nothing has been spent.
func Plan(ctx context.Context, p *project.Project, request PlanRequest, listeners Listeners) (*Planning, error) {
	pl := &Planning{session: &Session{Project: p, listeners: listeners}, yes: request.Flags.Yes}
	if err := pl.open(ctx, &request); err != nil {
		return nil, errors.Join(err, pl.Close())
	}
	return pl, nil
}

// Close ends the planner's processes, and lets go of the planning.
func (pl *Planning) Close() error { return pl.session.Close() }

func (pl *Planning) open(ctx context.Context, request *PlanRequest) (err error) {
	s, o := pl.session, &opening{Request: request.Request}
	if len(request.Instruction) > dialog.MaxTextBytes {
		return project.Refuse("the request is longer than %d KiB; put it in a document, commit that and name it", dialog.MaxTextBytes>>10)
	}
	if !o.Resume && !request.Widen {
		o.aimed = s.aimAtUnits
	}
	if err := s.survey(ctx, o); err != nil {
		return err
	}
	if err := pl.findRun(ctx, o, request); err != nil {
		return err
	}
	opened := pl.continued(request)
	if pl.Resumed = opened != nil; !pl.Resumed {
		if opened, err = pl.newPlanning(ctx, o, request); err != nil {
			return err
		}
	}
	opened.Flags = project.KeptFlags(o.Flags, project.KeptFlags(opened.Flags, pl.State.Opened.Flags))
	if err := pl.prepare(ctx, o, opened, request.ThenRun); err != nil {
		return err
	}
	switch {
	case pl.Resumed && o.Resume && len(pl.State.Resting(time.Now())) > 0:
		// The person may have changed the login since the planner met its limit.
		return pl.record(ctx, steer.Planned{Decided: &event.Decision{Choice: event.ChooseResume}})
	case pl.Resumed:
		return pl.refresh()
	case pl.run.Began.IsZero():
		return pl.createRun(ctx, o, opened)
	}
	return pl.record(ctx, steer.Planned{Opened: opened})
}

// aimAtUnits gives the plan that new tasks go into: that of the latest run
// from here if it is made of units, and else the one that pawl.yaml names.
func (s *Session) aimAtUnits(ctx context.Context) (string, error) {
	preferred := s.Settings.Plan
	run, err := runs.Find(s.Project, "")
	if err == nil && run.Started.Folder == s.Folder && run.Started.From == s.at.Branch && s.HasBranch(run.Started.Branch) {
		tip, _, err := s.Repo.Resolve(ctx, string(run.Started.Branch.Ref()))
		if err != nil {
			return "", err
		} else if units.AnyIn(s.Repo.FS(ctx, tip.Tree), run.Started.Plan) {
			return run.Started.Plan, nil
		}
	}
	if preferred != "" {
		preferred = path.Clean(preferred)
	}
	return source.UnitsFolder(s.Checkout(), s.Folder, preferred), nil
}

// findRun takes the right to plan, and finds the run in progress or places a new one.
func (pl *Planning) findRun(ctx context.Context, o *opening, request *PlanRequest) error {
	s := pl.session
	if all, err := s.Store.Runs(); err == nil && len(all) == 0 && request.Instruction == "" && !request.Widen {
		return ErrNoInstruction
	}
	if err := s.take(ctx, planningLock(o.Branch)); err != nil {
		if held, ok := errors.AsType[*ledger.HeldError](err); ok {
			return project.Refuse("pawl (pid %d) is planning into %s; finish there first", held.Holder.PID, o.Branch)
		}
		return err
	}
	previous, err := s.previousRun(o)
	if err != nil {
		return err
	}
	if previous != nil {
		if pl.State, _, err = engine.Replay(*previous); err != nil {
			return err
		}
		switch fate, err := runs.FateOf(ctx, s.Project, pl.State, s.at, s.Settings); {
		case err != nil:
			return err
		case fate == runs.Ongoing || s.Store.Live(o.Branch):
			pl.run = *previous
			return s.mayContinue(ctx, o, &pl.State.Run)
		case fate == runs.Merged:
			pl.merged = pl.State
		}
	}
	started := s.newRun(o)
	pl.run, pl.State = s.Store.Place(*started), core.New()
	pl.State.Apply(event.Event{Fact: started})
	return nil
}

// continued gives the opening of the planning that the request goes on with, if any.
func (pl *Planning) continued(request *PlanRequest) *event.PlanningOpened {
	in := pl.State.Planning
	if in == nil || in.Stage == dialog.Cancelled {
		return nil
	}
	unnamed := request.Instruction == "" && !request.Widen
	same := request.Widen && in.Widen || !request.Widen && request.Instruction == in.Instruction
	if in.Stage == dialog.Approved {
		// The same words are not paid for again, unless part of their plan was left out.
		committing, _ := pl.State.Task(in.ID)
		same, unnamed = same && (!committing.Complete() || !in.Widen && len(in.Picked) == 0), unnamed && !committing.Complete()
	}
	if !same && !unnamed {
		return nil
	}
	return new(in.PlanningOpened)
}

func (pl *Planning) newPlanning(ctx context.Context, o *opening, request *PlanRequest) (_ *event.PlanningOpened, err error) {
	opened := &event.PlanningOpened{ID: pl.State.NextPlanningID(), Instruction: request.Instruction, Widen: request.Widen}
	if request.Widen {
		opened.Instruction = "Find the true dependencies of " + o.path
	} else if request.Instruction == "" {
		return nil, ErrNoInstruction
	}
	if pl.State.Planning.Open() {
		pl.session.notice(fmt.Sprintf("Giving up the unfinished planning of %q.", pl.State.Planning.Instruction))
	}
	opened.At, err = pl.snapshot(ctx)
	return opened, err
}

// createRun starts the ledger of a run that has no plan yet. A branch is made only on approval.
func (pl *Planning) createRun(ctx context.Context, o *opening, opened *event.PlanningOpened) (err error) {
	s := pl.session
	lock, err := s.Store.Lock(o.Branch)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Release()) }()
	if s.HasBranch(o.Branch) {
		if fault := step.CheckedOut(s.Repo, o.Branch); fault != nil {
			return fault
		} else if err := s.claimBranch(ctx, o.Branch, pl.merged); err != nil {
			return err
		}
	}
	if err := pl.run.Create(); err != nil {
		return err
	}
	journal, err := engine.OpenJournal(pl.run)
	if err != nil {
		return err
	}
	return errors.Join(journal.Commit(&pl.run.Started, opened), journal.Close(), pl.refresh())
}

// planned lists the plan's tasks that have yet to be built.
func (pl *Planning) planned() []plan.Task {
	return slices.DeleteFunc(slices.Clone(pl.ground.Plan.Tasks), func(t plan.Task) bool { return t.Done || t.Stop })
}

// HasWork reports whether the run has tasks to build even if nothing is approved.
func (pl *Planning) HasWork() bool { return len(pl.planned()) > 0 }

// RunCommand gives the command that runs the plan.
func (pl *Planning) RunCommand() string {
	s, run := pl.session, &pl.State.Run
	command := "pawl run"
	if chosen, _ := loader.Choose(s.Project, "", s.Settings); chosen != run.Plan {
		fromHere, _ := filepath.Rel(s.Repo.Prefix, run.Plan) // both start at the root
		command += " " + safe.Word(fromHere)
	}
	if run.Tag != "" {
		command += " --tag " + safe.Word(run.Tag)
	}
	return command
}
