package step

import (
	"context"
	"errors"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/workspace"
)

// A rehearsal tries the set-up, the checks and the commit hooks before any builder is paid. When a part of it fails,
// rehearsal_trial.go searches for what the workspace lacks, and rehearsal_cause.go turns that into a fix.
// rehearsal_hooks.go is the part for hooks, and rehearsal_record.go remembers what has passed.

// Rehearsed is the outcome of a rehearsal that found no fault in the set-up.
type Rehearsed struct {
	// Checks are the runs of the required checks. The last of them may have failed.
	Checks []event.CheckRun
	// Tolerated names what failed without being required to pass.
	Tolerated []string
}

// part is one thing that a rehearsal tries.
type part struct {
	// name is the same for parts that do the same thing.
	name string
	need need
	// try gives nil if the part passes on a commit.
	try func(ctx context.Context, p *Performer, at gitid.Rev) (*partFailure, error)
}

// need says what it means when a part fails, and the workspace is not to blame.
type need int

const (
	// needSetup stops the run, whatever the cause.
	needSetup need = iota
	// needCheck is a check of every task. It stops the run if it is required, or its program is missing.
	needCheck
	// needHook stops the run if no builder could satisfy the hook.
	needHook
	// needNothing is for the suite, which may be red from the start.
	needNothing
)

// partFailure says how a part of a rehearsal failed.
type partFailure struct {
	event.CheckRun
	// what names the command or the hook in a sentence.
	what string
	// retry is the part, cut off after what failed.
	retry part
	// subjectFix is set if a hook rejects every subject that pawl would give, and says what to do.
	subjectFix string
	// unseen is set if a hook rejects a commit without looking at it.
	unseen bool
}

// rehearsal is Rehearse as a step of a run.
func (p *Performer) rehearsal(ctx context.Context, job *Job, result *event.Result) error {
	rehearsal, err := event.Unpack[core.Rehearsal](job.Input)
	if err != nil {
		return err
	}
	rehearsed, err := p.Rehearse(ctx, job.At, *rehearsal)
	if fault, ok := errors.AsType[*event.Fault](err); ok && fault.Class == event.SetupFault {
		fault.Fix += ", then run `pawl resume`"
	}
	newOutput[core.RehearsalOutput](result).Checks = withoutPassingOutput(rehearsed.Checks)
	return err
}

// Rehearse goes through the set-up, the project's checks and the commit hooks on a commit, in a workspace for checks.
// It skips what has passed under the same conditions. A fault of the set-up is an *event.Fault that gives the fix.
func (p *Performer) Rehearse(ctx context.Context, at gitid.Rev, r core.Rehearsal) (Rehearsed, error) {
	var outcome Rehearsed
	record, err := p.openRecord(at)
	if err != nil {
		return outcome, err
	}
	for _, next := range p.partsOf(r) {
		var failed *partFailure
		if !slices.Contains(record.Passed, next.name) {
			if failed, err = p.rehearsePart(ctx, at, r, next); err != nil {
				return outcome, err
			}
		}
		required := r.Required && next.need == needCheck
		switch {
		case failed != nil && required:
			outcome.Checks = []event.CheckRun{failed.CheckRun}
			return outcome, nil
		case failed != nil && next.need == needHook: // it dislikes the rehearsal's change, and may like a builder's
		case failed != nil:
			outcome.Tolerated = append(outcome.Tolerated, failed.what)
		default:
			record.add(next.name)
			if required {
				outcome.Checks = passedRuns(r.Checks)
			}
		}
	}
	return outcome, nil
}

func passedRuns(list core.CheckList) (runs []event.CheckRun) {
	for _, command := range list {
		runs = append(runs, event.CheckRun{Command: command, Outcome: event.Passed})
	}
	return runs
}

func (p *Performer) partsOf(r core.Rehearsal) []part {
	parts := []part{setupPart()}
	if len(r.Checks) > 0 {
		parts = append(parts, listPart(r.Checks, needCheck))
	}
	for _, command := range r.Suite {
		parts = append(parts, listPart(core.CheckList{command}, needNothing))
	}
	return append(parts, p.hooksPart(r.Task))
}

// rehearsePart gives a failure that is no fault of the set-up, or nil.
func (p *Performer) rehearsePart(ctx context.Context, at gitid.Rev, r core.Rehearsal, next part) (*partFailure, error) {
	failed, err := next.try(ctx, p, at)
	if err != nil || failed == nil {
		return nil, err
	}
	found, err := p.findCause(ctx, at, failed)
	if err != nil {
		return nil, err
	}
	if skipped := p.Pool.FailedInstall(); skipped != nil {
		failed.Output += "\nBefore that, " + p.Redactor.String(skipped.Error())
	}
	if found.stops(r, next.need) {
		return nil, p.redactFault(found.fault(failed, next.need))
	}
	return failed, nil
}

func setupPart() part {
	this := part{name: "set-up", need: needSetup}
	once := func(ctx context.Context, p *Performer, at gitid.Rev) (*partFailure, error) {
		ws, err := p.Pool.AcquireForChecks(ctx, at)
		if broken, ok := errors.AsType[*workspace.SetupError](err); ok {
			run := event.CheckRun{Command: broken.Command, Outcome: event.Failed, Output: broken.Output}
			return &partFailure{CheckRun: run, what: "the set-up command `" + broken.Command + "`", retry: this}, nil
		}
		if err == nil {
			ws.Release()
		}
		return nil, err
	}
	this.try = func(ctx context.Context, p *Performer, at gitid.Rev) (*partFailure, error) {
		failed, err := once(ctx, p, at)
		if failed == nil || failed.timedOut() {
			return failed, err
		}
		return once(ctx, p, at)
	}
	return this
}

func listPart(list core.CheckList, need need) part {
	try := func(ctx context.Context, p *Performer, at gitid.Rev) (*partFailure, error) {
		runs, err := p.runList(ctx, listRun{list: list, at: at})
		i := slices.IndexFunc(runs, event.CheckRun.Blocks)
		if err != nil || i < 0 {
			return nil, err
		}
		return &partFailure{CheckRun: runs[i], what: "`" + list[i] + "`", retry: listPart(list[:i+1], need)}, nil
	}
	return part{name: "checks " + list.Key(), need: need, try: try}
}
