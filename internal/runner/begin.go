package runner

import (
	"context"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/runs"
)

// begin starts a new run, unless its plan is complete. merged is the branch's last run, if that was merged.
func (s *Session) begin(ctx context.Context, merged *core.State) (Obstacle, error) {
	if err := s.readAtHead(ctx); err != nil {
		return nil, err
	}
	loaded := s.atHead
	if err := loader.Recall(ctx, s.Project, loaded.Plan, s.Settings); err != nil {
		return nil, err
	}
	reopened := s.reopenReverted(ctx, merged)
	only, err := s.Request.Selection.In(loaded.Plan)
	if err != nil {
		return nil, err
	}
	if !loaded.HasWork() {
		return NothingToDo{Plan: loaded}, nil
	}
	if err := s.refuseBesideSeries(); err != nil {
		return nil, err
	}
	if err := s.refuseOverlap(ctx, loaded.Plan); err != nil {
		return nil, err
	}
	if obstacle, err := s.weighDoubt(ctx, loaded); obstacle != nil || err != nil {
		return obstacle, err
	}
	opened := &event.RunOpened{Flags: s.Request.Flags, Only: only}
	if err := s.create(ctx, opened, merged); err != nil {
		return nil, err
	}
	s.keepReverted(merged, reopened)
	return nil, s.launch(loaded, opened)
}

// create checks the set-up, and only then makes the new run's branch and ledger.
func (s *Session) create(ctx context.Context, opened *event.RunOpened, merged *core.State) (err error) {
	loaded, started := s.atHead, s.NewRun()
	run := s.Store.Place(*started)
	if err := s.Equip(run, opened.Flags); err != nil {
		return err
	}
	s.Performer.Pool.SetBranch(started.Branch)
	opened.Policy, err = loader.PolicyOf(s.Settings, loaded, s.Repo.FS(ctx, s.At.Rev.Tree), opened.Flags)
	if err != nil {
		return err
	}
	if err := s.preflight(ctx, &opened.Policy, loaded.Plan); err != nil {
		return err
	}
	if err := s.ClaimBranch(ctx, merged); err != nil {
		return err
	}
	if err := run.Create(); err != nil {
		return err
	}
	if s.journal, err = engine.OpenJournal(run); err != nil {
		return err
	}
	s.closers = append(s.closers, s.journal.Close)
	if err := s.keepCopy(); err != nil {
		return err
	}
	s.journal.Observers = s.listeners.Observers
	s.journal.Record(started, loaded.Fact(s.Settings))
	return nil
}

// reopenReverted tells the merged run of the reverts since. It gives the tasks that the plan calls done although they
// are reverted, and opens them in the plan as it was read.
func (s *Session) reopenReverted(ctx context.Context, merged *core.State) (reopened []plan.TaskID) {
	if merged == nil {
		return nil
	}
	for _, id := range runs.Overlay(ctx, s.Project, merged) {
		reverted, _ := merged.Task(id)
		if listed := s.atHead.Find(id); listed != nil && listed.Done && listed.Title == reverted.Title {
			listed.Done = false
			reopened = append(reopened, id)
		}
	}
	return reopened
}

// keepReverted skips in a new run the tasks that were reverted in the merged run before it, or since. The marks
// of those that were reopened are taken back on the branch.
func (s *Session) keepReverted(merged *core.State, reopened []plan.TaskID) {
	if merged == nil {
		return
	}
	if found := s.journal.State.KeepReverted(merged); found != nil {
		s.journal.Record(found)
	}
	for _, id := range reopened {
		s.journal.Record(s.journal.State.RecordOfRevert(id, 0))
	}
}
