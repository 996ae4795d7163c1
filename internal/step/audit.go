package step

import (
	"context"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/workspace"
)

// audit runs every check on the tip and traces each failure to its commit.
func (p *Performer) audit(ctx context.Context, job *Job, result *event.Result) error {
	checks := suite{at: job.At, whole: true}
	for _, check := range job.Audit {
		checks.commands = append(checks.commands, check.Command)
	}
	checks.run = func(ctx context.Context, ws *workspace.Workspace, i int) (event.CheckRun, error) {
		return p.auditOne(ctx, job, ws, job.Audit[i])
	}
	runs, _, err := p.runSuite(ctx, job, checks)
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
