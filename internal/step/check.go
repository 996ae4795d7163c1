package step

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/workspace"
)

// due is a list of checks that a change must pass.
type due struct {
	list   core.CheckList
	change event.Change
	owner  owner
	// brief is set for a task's own lists before its review.
	brief *core.Brief
}

// owner says whose checks a list holds, which decides what a failure means.
type owner int

const (
	// thisTask's checks must pass.
	thisTask owner = iota
	// earlierTask's checks count against a change only if they pass without it.
	earlierTask
	// severalTasks' checks judge a whole batch. A failure is looked into once the batch has been halved.
	severalTasks
)

func dueFor(lists []core.CheckList, change event.Change, whose owner) []due {
	all := make([]due, len(lists))
	for i, list := range lists {
		all[i] = due{list: list, change: change, owner: whose}
	}
	return all
}

// check runs what a task's work must pass before it is reviewed.
func (p *Performer) check(ctx context.Context, job *Job, result *event.Result) error {
	brief := job.Brief
	own := dueFor(brief.Due.Own, brief.Work, thisTask)
	for i := range own {
		own[i].brief = brief
	}
	borrowed := dueFor(brief.Due.Borrowed(), brief.Work, earlierTask)
	runs, err := p.runDue(ctx, brief.Work.Base, slices.Concat(own, borrowed))
	if err != nil {
		return err
	}
	out := newOutput[core.CheckOutput](result)
	out.Checks = slices.Concat(runs...)
	if len(out.Checks) > 0 {
		result.Slot = out.Checks[0].Slot
	}
	if !brief.InDoubt || len(event.Blocking(out.Checks)) > 0 {
		return nil
	}
	return p.compareWithBase(ctx, brief, out.Checks)
}

// compareWithBase marks the first of the task's own checks that fails without its work.
func (p *Performer) compareWithBase(ctx context.Context, brief *core.Brief, passed []event.CheckRun) error {
	for _, list := range brief.Due.Own {
		before, err := p.runList(ctx, listRun{list: list, at: brief.Work.Base})
		if err != nil {
			return err
		}
		if failed := event.Blocking(before); len(failed) > 0 {
			for i := range passed {
				passed[i].FailedBefore = passed[i].Command == failed[0].Command
			}
			return nil
		}
	}
	return nil
}

// runDue runs lists side by side, on changes that lie on base, and gives the runs of each. After a failure, the
// lists that have not started are left out. A failure of an earlier task's list does not stop the rest, because a
// waiver must name every such failure.
func (p *Performer) runDue(ctx context.Context, base gitid.Rev, lists []due) ([][]event.CheckRun, error) {
	runs := make([][]event.CheckRun, len(lists))
	err := p.sideBySide(ctx, len(lists), func(ctx context.Context, i int) (stop bool, err error) {
		runs[i], err = p.judgeChange(ctx, lists[i])
		if broken, ok := errors.AsType[*workspace.SetupError](err); ok {
			runs[i], err = p.blameSetup(ctx, base, broken)
		}
		return lists[i].owner != earlierTask && len(event.Blocking(runs[i])) > 0, err
	})
	return runs, err
}

// judgeChange runs a list on a change, and finds out whether a failure is that change's fault.
func (p *Performer) judgeChange(ctx context.Context, d due) ([]event.CheckRun, error) {
	runs, err := p.runList(ctx, listRun{list: d.list, at: d.change.Head})
	if err != nil || len(event.Blocking(runs)) == 0 || d.owner == severalTasks {
		return runs, err
	}
	if d.owner == earlierTask {
		return runs, p.markInherited(ctx, listRun{list: d.list, at: d.change.Base}, runs)
	}
	failed := event.Blocking(runs)[0]
	if err := p.missingFileOrVariable(ctx, d, failed); err != nil {
		return runs, err
	}
	return runs, p.missingProgram(ctx, d, failed)
}

// markInherited marks the failed runs whose commands fail in an earlier state too.
func (p *Performer) markInherited(ctx context.Context, earlier listRun, runs []event.CheckRun) error {
	before, err := p.runList(ctx, earlier)
	for i, run := range runs {
		runs[i].Inherited = run.Blocks() && failsIn(before, run.Command)
	}
	return err
}

func failsIn(runs []event.CheckRun, command string) bool {
	return slices.ContainsFunc(runs, func(run event.CheckRun) bool { return run.Command == command && run.Blocks() })
}

// blameSetup makes a failed set-up the change's fault if it works on the base.
func (p *Performer) blameSetup(
	ctx context.Context, base gitid.Rev, broken *workspace.SetupError,
) ([]event.CheckRun, error) {
	ws, err := p.Pool.AcquireForChecks(ctx, base)
	if err != nil {
		return nil, err
	}
	ws.Release()
	return []event.CheckRun{{
		Command: broken.Command, Outcome: event.CouldNotRun, Output: p.Redactor.String(broken.Output),
	}}, nil
}

// Passing runs the tasks' distinct checks on a commit, and gives those that pass.
func (p *Performer) Passing(ctx context.Context, at gitid.Rev, tasks []plan.Task) (map[string]bool, error) {
	var lists []core.CheckList
	seen := core.SeenLists{}
	for i := range tasks {
		lists = append(lists, seen.Unseen(tasks[i].Checks)...)
	}
	runs := make([][]event.CheckRun, len(lists))
	err := p.sideBySide(ctx, len(lists), func(ctx context.Context, i int) (stop bool, err error) {
		runs[i], err = p.runListOnce(ctx, listRun{list: lists[i], at: at})
		return false, err
	})
	if err != nil {
		return nil, fmt.Errorf("running the checks: %w", err)
	}
	passing := map[string]bool{}
	for _, run := range slices.Concat(runs...) {
		passing[run.Command] = run.Outcome == event.Passed
	}
	return passing, nil
}
