package step

import (
	"context"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
)

// audit runs every list on the tip, and traces each failure to its commit.
func (p *Performer) audit(ctx context.Context, job *Job, result *event.Result) error {
	input, err := event.Unpack[core.AuditInput](job.Input)
	if err != nil {
		return err
	}
	runs := make([][]event.CheckRun, len(input.Checks))
	err = p.sideBySide(ctx, len(input.Checks), func(ctx context.Context, i int) (stop bool, err error) {
		runs[i], err = p.auditList(ctx, job, input.History, input.Checks[i])
		return false, err
	})
	newOutput[core.AuditOutput](result).Checks = withoutPassingOutput(slices.Concat(runs...))
	return err
}

func (p *Performer) auditList(
	ctx context.Context, job *Job, history []event.Landing, check core.AuditCheck,
) ([]event.CheckRun, error) {
	runs, err := p.runList(ctx, listRun{list: check.List, at: job.At, thorough: true})
	if err != nil || len(event.Blocking(runs)) == 0 || len(history) == 0 {
		return runs, err
	}
	start, _, err := p.Repo.Resolve(ctx, string(history[0].Rev.Commit)+"^")
	if err != nil {
		return nil, err
	}
	var suspects []event.Landing
	switch {
	case check.Standing:
		suspects = history
		err = p.markInherited(ctx, listRun{list: check.List, at: start, thorough: true}, runs)
	case check.Since > 0:
		// The check passed at Since, but perhaps only thanks to caches that other checks had filled. So that commit
		// is a suspect too.
		suspects = history[check.Since-1:]
	default:
		whole := due{list: check.List, change: event.Change{Base: start, Head: job.At}}
		err = p.missingProgram(ctx, whole, event.Blocking(runs)[0])
	}
	for i := range runs {
		if err == nil && runs[i].Blocks() && len(suspects) > 0 {
			err = p.findCulprit(ctx, check.List[:i+1], suspects, &runs[i])
		}
	}
	return runs, err
}

// findCulprit searches the suspects by halves for the first commit on which a run fails.
func (p *Performer) findCulprit(
	ctx context.Context, list core.CheckList, suspects []event.Landing, run *event.CheckRun,
) error {
	for len(suspects) > 1 {
		middle := (len(suspects) - 1) / 2
		rev, _, err := p.Repo.Resolve(ctx, string(suspects[middle].Rev.Commit))
		if err != nil {
			return err
		}
		runs, err := p.runList(ctx, listRun{list: list, at: rev, thorough: true})
		if err != nil {
			return err
		}
		if failsIn(runs, run.Command) {
			suspects = suspects[:middle+1]
		} else {
			suspects = suspects[middle+1:]
		}
	}
	run.Culprit, run.CulpritTask = suspects[0].Rev.Commit, suspects[0].Task
	return nil
}
