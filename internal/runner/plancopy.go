package runner

import (
	"context"
	"slices"

	"pawl/internal/ledger"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/safe"
)

// takeCopy sets Request.Copy if the plan is one that no commit can hold.
func (o *Opening) takeCopy(ctx context.Context) error {
	if o.Request.Copy != nil {
		return nil
	}
	copied, problems := loader.TakeCopy(ctx, o.Project, o.PlanPath, o.Request.Tag)
	if problems.HasErrors() {
		return loader.AsProse(o.Project, o.PlanPath, problems)
	}
	if copied != nil {
		o.Request.Copy, o.PlanPath, o.copyWarnings = copied, copied.Path, problems
	}
	return nil
}

// recallCopy sets Request.Copy to the one in a run's record, unless the request has a newer one.
func (o *Opening) recallCopy(ctx context.Context, run ledger.Run) (err error) {
	if !run.Started.Copied || o.Request.Copy != nil {
		return nil
	}
	if o.Request.Copy, err = run.PlanCopy(); err != nil || o.Request.ExtrasOnly {
		return err
	}
	// The run does not need its original, which may be broken or gone.
	now, _ := loader.TakeCopy(ctx, o.Project, run.Started.Plan, run.Started.Tag)
	alike := func(a, b plan.Task) bool { return a.Title == b.Title && a.Body == b.Body && a.Done == b.Done }
	if now != nil && !slices.EqualFunc(now.Tasks, o.Request.Copy.Tasks, alike) {
		o.Notice("The plan has changed since this run copied it. The run goes on with its copy; `pawl run " +
			safe.Word(now.Path) + "` takes the changes in.")
	}
	return nil
}

// keepCopy puts the plan's copy, if it has one, into the run's record. It comes before the facts that rest on it.
func (s *Session) keepCopy() error {
	if s.Request.Copy == nil {
		return nil
	}
	return s.journal.Run.SavePlanCopy(s.Request.Copy)
}
