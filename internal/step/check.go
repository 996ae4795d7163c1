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
	"pawl/internal/proc"
	"pawl/internal/scrutiny"
	"pawl/internal/workspace"
)

// How much of a check's output is kept: enough to mend a failure by, or to see what passed.
const (
	failedOutputBytes = 12 << 10
	passedOutputBytes = 2 << 10
)

// The statuses by which a shell says that it could not start a program.
const (
	notExecutable = 126
	notFound      = 127
)

// trial is a set of checks to run on a change.
type trial struct {
	core.Checks
	work event.Change
	// proven is set when the task's own checks have passed before, so that a failure may be a flake.
	proven bool
	// alone is set when work is one task's, so that a failure can be tried on its base.
	alone bool
}

func (p *Performer) check(ctx context.Context, job *Job, result *event.Result) error {
	brief := job.Brief
	err := p.try(ctx, job, trial{Checks: brief.Checks, work: brief.Work, proven: brief.Moved, alone: true}, result)
	for _, run := range result.Checks {
		if run.Outcome == event.Passed && slices.Contains(brief.Own, run.Command) && scrutiny.RanNoTests(run.Output) {
			result.Flags = append(result.Flags, fmt.Sprintf("`%s` passed, but ran no test.", run.Command))
		}
	}
	return err
}

// try runs the checks, and stops once one blocks.
func (p *Performer) try(ctx context.Context, job *Job, t trial, result *event.Result) (err error) {
	checks := suite{at: t.work.Head, commands: slices.Concat(t.Own, t.Others)}
	checks.run = func(ctx context.Context, ws *workspace.Workspace, i int) (event.CheckRun, error) {
		command, others := checks.commands[i], i >= len(t.Own)
		run, err := p.runCheck(ctx, ws, command, t.proven || others)
		if err == nil && run.Blocks() && others && t.alone {
			run.Inherited, err = p.failsAt(ctx, ws, t.work.Base, command)
			err = errors.Join(err, ws.Checkout(ctx, t.work.Head))
		}
		return run, err
	}
	if result.Checks, result.Slot, err = p.runSuite(ctx, job, checks); err != nil {
		return p.blameSetup(ctx, job, t.work.Base, err, result)
	}
	return nil
}

// Passing runs the tasks' distinct checks on a commit, and gives those that pass.
func (p *Performer) Passing(ctx context.Context, at gitid.Rev, tasks []plan.Task) (map[string]bool, error) {
	var commands []string
	job := &Job{Job: core.Job{Ordered: core.Ordered{}}}
	for i := range tasks {
		commands = append(commands, tasks[i].Checks...)
		job.Ordered.Note(tasks[i].Checks)
	}
	checks := suite{at: at, commands: without(commands, nil), whole: true}
	checks.run = func(ctx context.Context, ws *workspace.Workspace, i int) (event.CheckRun, error) {
		return p.runOnce(ctx, ws, checks.commands[i])
	}
	runs, _, err := p.runSuite(ctx, job, checks)
	passing := map[string]bool{}
	for _, run := range runs {
		passing[run.Command] = run.Outcome == event.Passed
	}
	return passing, err
}

// blameSetup makes a failed set-up the change's fault if it works on the base.
func (p *Performer) blameSetup(ctx context.Context, job *Job, base gitid.Rev, failure error, result *event.Result) error {
	broken, ok := errors.AsType[*workspace.SetupError](failure)
	if !ok {
		return failure
	}
	ws, err := p.Pool.AcquireForChecks(ctx, base)
	if err != nil {
		return err
	}
	ws.Release()
	result.Checks = []event.CheckRun{{Command: broken.Command, Outcome: event.CouldNotRun, Output: p.Redactor.String(broken.Output)}}
	return nil
}

func (p *Performer) failsAt(ctx context.Context, ws *workspace.Workspace, at gitid.Rev, command string) (bool, error) {
	if err := ws.Checkout(ctx, at); err != nil {
		return false, err
	}
	run, err := p.runCheck(ctx, ws, command, false)
	return run.Outcome != event.Passed, err
}

// runCheck runs one check. With secondChance a failure is run once more, before a builder is paid for it.
func (p *Performer) runCheck(ctx context.Context, ws *workspace.Workspace, command string, secondChance bool) (event.CheckRun, error) {
	run, err := p.runOnce(ctx, ws, command)
	if err == nil && run.Outcome == event.Failed && secondChance {
		run, err = p.runOnce(ctx, ws, command)
		run.Flaky = run.Outcome == event.Passed
	}
	return run, err
}

// runOnce runs a check's command on the workspace's commit. What an earlier
// check wrote is undone first, or it could mend the very tree under test.
func (p *Performer) runOnce(ctx context.Context, ws *workspace.Workspace, command string) (event.CheckRun, error) {
	if err := ws.Restore(ctx); err != nil {
		return event.CheckRun{}, err
	}
	tail := proc.NewTail(failedOutputBytes)
	output := p.Redactor.Writer(tail)
	timeout := p.Config.Timeouts.Check
	exit, err := proc.Run(ctx, ws.Host(nil), proc.Command{Args: proc.Shell(command), Stdout: output, Stderr: output, Timeout: timeout})
	if err = errors.Join(err, output.Close()); err != nil {
		return event.CheckRun{}, err
	}
	run := event.CheckRun{Command: command, Outcome: event.Failed, Output: tail.String()}
	switch {
	case exit.OK():
		short := proc.NewTail(passedOutputBytes)
		_, _ = short.Write([]byte(run.Output))
		run.Outcome, run.Output = event.Passed, short.String()
		return run, nil
	case ctx.Err() != nil:
		return run, ctx.Err()
	case exit.Ending == proc.TimedOut:
		run.Outcome, run.Output = event.CouldNotRun, fmt.Sprintf("%s\n[stopped after %s (timeouts.check)]", run.Output, timeout)
	case exit.Ending != proc.Exited:
		run.Output += "\n[killed by a signal]"
	case exit.Code == notFound || exit.Code == notExecutable:
		run.Outcome = event.CouldNotRun
	}
	return run, diskFull(ws.Dir)
}
