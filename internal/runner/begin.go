package runner

import (
	"context"
	"time"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/loader"
	"pawl/internal/project"
	"pawl/internal/step"
)

// begin starts a new run. merged is the branch's last run, if that was merged.
func (s *Session) begin(ctx context.Context, o *opening, merged *core.State) error {
	if err := s.readAtHead(ctx, o); err != nil {
		return err
	}
	loaded := o.atHead
	if err := loader.Recall(ctx, s.Project, loaded.Plan, s.Settings); err != nil {
		return err
	}
	only, err := o.Selection.In(loaded.Plan)
	if err != nil {
		return err
	}
	if !loaded.HasWork() {
		return &NothingToDoError{Plan: loaded}
	} else if err := refuseBesideSeries(s.Project, o); err != nil {
		return err
	}
	if err := s.refuseOverlap(ctx, loaded.Plan); err != nil {
		return err
	}
	started := s.newRun(o)
	run := s.Store.Place(*started)
	if err := s.equip(run, o.Flags); err != nil {
		return err
	}
	s.Performer.Pool.SetBranch(started.Branch)
	policy, err := loader.PolicyOf(s.Settings, loaded, s.Repo.FS(ctx, s.at.Rev.Tree), o.Flags)
	if err != nil {
		return err
	}
	if err := s.preflight(ctx, &policy, loaded.Plan); err != nil {
		return err
	}
	if err := s.claimBranch(ctx, o.Branch, merged); err != nil {
		return err
	}
	if err := run.Create(); err != nil {
		return err
	}
	if s.journal, err = engine.OpenJournal(run); err != nil {
		return err
	}
	s.closers = append(s.closers, s.journal.Close)
	opened := &event.RunOpened{Policy: policy, Flags: o.Flags, Only: only}
	return s.launch(ctx, o, loaded, opened, started, loaded.Fact(s.Settings))
}

// newRun gives the first fact of a run that starts at the user's commit.
func (s *Session) newRun(o *opening) *event.RunStarted {
	return &event.RunStarted{
		Format: event.FormatVersion, Run: ledger.NewID(time.Now()), Plan: o.path, Tag: o.Tag, Folder: s.Folder,
		Branch: o.Branch, From: s.at.Branch, Base: s.at.Rev, Series: o.unit.series, Unit: o.unit.name,
	}
}

// claimBranch puts the run branch at the user's commit, losing nothing that it held.
func (s *Session) claimBranch(ctx context.Context, branch gitid.Branch, merged *core.State) error {
	old, exists, err := s.Repo.Resolve(ctx, string(branch.Ref()))
	if err != nil || old == s.at.Rev {
		return err
	}
	if exists && merged != nil {
		err = s.Repo.SetRef(ctx, step.Refs(merged.Run.Run).Kept(old.Commit), old.Commit)
	} else if exists {
		var spent bool
		if spent, err = s.Repo.IsAncestor(ctx, old.Commit, s.at.Rev.Commit); err == nil && !spent {
			return project.Refuse("the branch %s has commits that pawl has no record of; merge or delete it, or choose another with --branch", branch)
		}
	}
	if err != nil {
		return err
	}
	if err := s.Repo.SwapRef(ctx, branch.Ref(), old.Commit, s.at.Rev.Commit); err != nil {
		return project.Refuse("git cannot make the branch %s: %v\nChoose another with --branch.", branch, err)
	}
	return nil
}
