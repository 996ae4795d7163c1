package cli

import (
	"context"
	"errors"
	"fmt"

	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/safe"
	"pawl/internal/steer"
	"pawl/internal/step"
)

// exitCode is an error that has been told already, and only sets the exit code.
type exitCode int

// The exit codes.
const (
	exitFailed      exitCode = 1
	exitRefused     exitCode = 2
	exitWaiting     exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitFor gives the exit code for how a run ended, or nil.
func exitFor(outcome event.RunState) error {
	switch outcome {
	case event.RunComplete:
		return nil
	case event.RunFailed:
		return exitFailed
	case event.RunInterrupted:
		return exitInterrupted
	}
	return exitWaiting
}

// exit tells of a command's error and gives the exit code.
func (a *app) exit(ctx context.Context, err error) int {
	if err == nil {
		return 0
	}
	if code, told := err.(exitCode); told { //nolint:errorlint // An error joined to it has yet to be told.
		return int(code)
	}
	code, text := exitFailed, "pawl: "+err.Error()
	fault := step.Classify(err)
	if a.opened != nil {
		fault = step.Classify(step.BlameDisk(err, a.opened.Repo.Dir))
	}
	switch {
	case ctx.Err() != nil:
		code, text = exitInterrupted, "pawl: interrupted"
	case !a.parsed:
		code, text = exitRefused, text+"\n`pawl help` lists the commands, and `pawl COMMAND --help` their flags."
	case is[plan.Problems](err):
		code, text = exitRefused, err.Error()
	case refused(err):
		code = exitRefused
	case fault.Class == event.SetupFault:
		code, text = exitWaiting, fmt.Sprintf("pawl: %s\n  → %s", fault.Message, fault.Fix)
	}
	_, _ = fmt.Fprintln(a.errOut, safe.Block(text))
	return int(code)
}

// refused reports whether pawl turned a request down with nothing spent.
func refused(err error) bool {
	return is[*project.Refusal](err) || is[*loader.UncommittedError](err) || is[*loader.SeveralPlansError](err) ||
		is[*ledger.HeldError](err) || is[*runs.UnknownRunError](err) ||
		errors.Is(err, loader.ErrNoPlan) || errors.Is(err, runs.ErrNoRun) || errors.Is(err, steer.ErrNotLive)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
