package fleet

import (
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/step"
)

// setUpFault is a fault that makes the run wait for a person.
func setUpFault(code event.Code, fix, format string, args ...any) *event.Fault {
	return &event.Fault{Class: event.SetupFault, Code: code, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func unreachable(settings config.Fleet, err error) *event.Fault {
	fix := "start the server, or correct the fleet section of " + config.FileName
	if is[*serviceerror.Unimplemented](err) {
		fix = "use a server of version 1.31 or later, with standalone activities turned on"
	}
	return setUpFault(event.CodeFleetUnreachable, fix,
		"the Temporal server at %s cannot be used: %v", settings.Address, err)
}

func noWorker(settings config.Fleet) *event.Fault {
	return setUpFault(event.CodeNoWorker, "start one with `pawl worker`",
		"no worker answers on the task queue %q at %s", settings.TaskQueue, settings.Address)
}

func workerLost(err error) *event.Fault {
	return &event.Fault{
		Class: event.ProcessFault, Code: event.CodeWorkerLost,
		Message: "the fleet gave no result: " + err.Error(), Fix: "look at the workers' output",
	}
}

// resumable gives a step's error as a fault whose fix ends with the command that goes on.
func resumable(err error) *event.Fault {
	fault := *step.Classify(err)
	if !strings.Contains(fault.Fix, "pawl resume") {
		fault.Fix += ", then run `pawl resume`; or go on here with `pawl resume --local`"
	}
	return &fault
}

// refusal is how a worker turns work down, in a form that any version can read.
func refusal(format string, args ...any) error {
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf(format, args...), string(event.CodeWorkerMismatch), nil)
}

// refused gives the fault for a worker's refusal, or nil if err is not one.
func refused(err error) *event.Fault {
	said, ok := errors.AsType[*temporal.ApplicationError](err)
	if !ok || said.Type() != string(event.CodeWorkerMismatch) {
		return nil
	}
	const fix = "fix or stop that worker, or give this project its own fleet.task_queue"
	return setUpFault(event.CodeWorkerMismatch, fix, "%s", said.Message())
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
