package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/safe"
	"pawl/internal/step"
	"pawl/internal/workspace"
)

// goOn continues a run: it squares the ledger with what git and the workspaces
// hold, and brings in what has changed on the starting branch.
func (s *Session) goOn(ctx context.Context, o *opening, journal *engine.Journal) error {
	s.journal, journal.Observers = journal, s.listeners.Observers
	state := journal.State
	if err := s.mayContinue(ctx, o, &state.Run); err != nil {
		return err
	}
	if err := s.enterProjectOf(&state.Run); err != nil {
		return err
	}
	if o.Resume {
		o.Flags = project.KeptFlags(o.Flags, state.Opened.Flags)
	}
	if err := s.equip(journal.Run, o.Flags); err != nil {
		return err
	}
	s.Performer.Pool.SetBranch(state.Run.Branch)
	for _, square := range []func(context.Context) error{s.clearLocks, s.salvage, s.settleBranch} {
		if err := square(ctx); err != nil {
			return err
		}
	}
	if err := journal.Commit(); err != nil {
		return err
	}
	defer s.Repo.HoldOffGC(ctx)()
	update, err := s.sync(ctx, o)
	if err != nil {
		return err
	}
	loaded := update.plan.Narrowed(state.Run.Unit)
	loader.CarryOver(loaded.Plan, state, false)
	opened := &event.RunOpened{Flags: o.Flags, ExtrasOnly: o.ExtrasOnly}
	opened.Retry = o.Resume && !o.ExtrasOnly || o.unit.retry
	if opened.Only, err = o.Selection.In(loaded.Plan); err != nil {
		return err
	} else if o.Resume {
		opened.Only = state.Opened.Only
	}
	if opened.Policy, err = loader.PolicyOf(s.Settings, loaded, s.Repo.FS(ctx, update.tree), o.Flags); err != nil {
		return err
	}
	planChange := state.ChangePlan(loaded.Fact(s.Settings))
	if idle := len(planChange) == 0 && update.fact == nil && state.Finished(); !idle && !o.ExtrasOnly {
		if err := s.preflight(ctx, &opened.Policy, loaded.Plan); err != nil {
			return err
		}
	}
	facts, err := s.admit(ctx, update)
	if err != nil {
		return err
	}
	if _, rebased := update.fact.(*event.BranchRebased); rebased {
		// The rebase has changed which tasks count as done.
		loader.CarryOver(loaded.Plan, state, false)
		planChange = []event.Fact{loaded.Fact(s.Settings)}
	}
	facts = append(facts, planChange...)
	return s.launch(ctx, o, loaded, opened, facts...)
}

// mayContinue refuses a request that means another run than the one on its branch.
func (s *Session) mayContinue(ctx context.Context, o *opening, run *event.RunStarted) error {
	if o.Resume || run.InSeries() && run.Series == o.unit.series || o.unit.name == "" && run.From == s.at.Branch && runs.IsRunOf(ctx, s.Project, run, o.path, o.Tag, s.at) {
		return nil
	}
	return project.Refuse("%s holds the run of %s from %s, which is not merged yet; go on with it by `pawl resume --run %s`, or give this run another branch with --branch",
		run.Branch, run.Plan, cmp.Or(string(run.From), "a detached HEAD"), run.Run)
}

func (s *Session) clearLocks(context.Context) error {
	return s.Repo.ClearLocks(step.Refs(s.journal.State.Run.Run).Prefix())
}

// salvage saves the edits that builders had made when the last process died.
func (s *Session) salvage(ctx context.Context) error {
	found, err := s.Performer.Pool.Salvage(ctx)
	if err != nil {
		return err
	}
	state := s.journal.State
	refs := step.Refs(state.Run.Run)
	for _, flight := range state.Flights() {
		t, known := state.Task(flight.Step.Task)
		ref := refs.Work(flight.Step.Task)
		if flight.Step.Kind == event.StepUpkeep {
			ref = refs.Upkeep(flight.Step.Key)
		}
		if slices.ContainsFunc(found, func(saved workspace.Salvaged) bool { return saved.Lost && saved.Ref == ref }) {
			s.notice(fmt.Sprintf("The workspace of %s is gone, and with it the edits made since %s; it goes on from its last snapshot.",
				flight.Step.Task, flight.Since.Local().Format(time.DateTime)))
			if err := s.Performer.Forget(flight.Step.Key); err != nil {
				return err
			}
		}
		if !known || flight.Step.Kind != event.StepBuild || t.ByHand || t.Over() {
			continue
		}
		head, err := step.SavedWork(ctx, s.Repo, ref, t.Work)
		if err != nil {
			return err
		} else if head != t.Work.Head {
			s.journal.Record(&event.WorkSaved{Task: t.ID, Head: head})
		}
	}
	return nil
}

// settleBranch looks at git for a landing without an outcome, and for commits that a person added.
func (s *Session) settleBranch(ctx context.Context) error {
	state := s.journal.State
	branch := state.Run.Branch
	if land, pending := state.Landing(); pending {
		landed, err := step.HasLanded(ctx, s.Repo, branch, land)
		if err != nil {
			return err
		}
		if _, flying := state.Flight(land.Key); landed && !flying {
			s.journal.Record(&event.StepStarted{Step: land})
		}
		if landed {
			s.journal.Record(state.Judge(land.Key, event.Result{}, time.Now()))
		}
	}
	tip, _, err := s.Repo.Resolve(ctx, string(branch.Ref()))
	if err != nil || tip == state.Tip {
		return err
	}
	if len(state.Landed) == 0 && slices.Contains(state.Replaced, tip.Commit) {
		// The last process died between recording a rebase and moving the branch.
		return s.Repo.SwapRef(ctx, branch.Ref(), tip.Commit, state.Tip.Commit)
	}
	if kept, err := s.Repo.IsAncestor(ctx, state.Tip.Commit, tip.Commit); len(state.Landed) > 0 && (err != nil || !kept) {
		return project.Refuse("%s no longer holds the commits that this run landed; put it back with `git branch -f %s %s`, or delete it to start afresh",
			branch, safe.Word(branch), state.Tip.Commit.Short())
	}
	s.journal.Record(&event.BranchMoved{Tip: tip})
	return nil
}

// enterProjectOf makes the session's project that of the run which it goes on with.
func (s *Session) enterProjectOf(run *event.RunStarted) (err error) {
	s.Project = s.OfRun(run)
	s.Settings, err = s.Config()
	return err
}
