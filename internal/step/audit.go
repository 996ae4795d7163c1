package step

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/workspace"
)

// audit runs every check on the tip and traces each failure to its commit.
// Checks may share ports and build output, so each runner has a workspace of its own.
func (p *Performer) audit(ctx context.Context, job *Job, result *event.Result) error {
	if len(job.Audit) == 0 {
		return nil
	}
	runs := make([]event.CheckRun, len(job.Audit))
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	var runner func(number int) error
	runner = func(number int) error {
		began := time.Now()
		acquire := p.Pool.AcquireFresh
		if job.Kind == event.StepBaseline {
			acquire = p.Pool.Acquire
		}
		ws, err := acquire(ctx, job.At)
		if err != nil {
			return err
		}
		defer ws.Release()
		// Another runner joins once the checks have outlasted the making of a workspace.
		joinAt, joined := time.Now().Add(max(time.Since(began), 20*time.Millisecond)), number == p.Config.Checks.Jobs
		for i := int(taken.Add(1)) - 1; i < len(runs); i = int(taken.Add(1)) - 1 {
			if runs[i], err = p.auditOne(ctx, job, ws, job.Audit[i]); err != nil {
				return err
			}
			if !joined && time.Now().After(joinAt) && int(taken.Load()) < len(runs)-1 {
				joined = true
				group.Go(func() error { return runner(number + 1) })
			}
		}
		return nil
	}
	group.Go(func() error { return runner(1) })
	err := group.Wait()
	result.Checks = notable(runs)
	return err
}

func (p *Performer) auditOne(ctx context.Context, job *Job, ws *workspace.Workspace, check core.AuditCheck) (event.CheckRun, error) {
	run, err := p.runCheck(ctx, ws, check.Command, true)
	if err != nil || !run.Blocks() || check.Since == 0 {
		return run, err
	}
	// It passed at Since in a workspace that had been used, so that commit is a suspect too.
	suspects := job.History[check.Since-1:]
	for len(suspects) > 1 {
		middle := (len(suspects) - 1) / 2
		rev, _, err := p.Repo.Resolve(ctx, string(suspects[middle].Rev.Commit))
		if err != nil {
			return run, err
		}
		if fails, err := p.failsAt(ctx, ws, rev, check.Command); err != nil {
			return run, err
		} else if fails {
			suspects = suspects[:middle+1]
		} else {
			suspects = suspects[middle+1:]
		}
	}
	run.Culprit, run.CulpritTask = suspects[0].Rev.Commit, suspects[0].Task
	return run, ws.Checkout(ctx, job.At)
}
