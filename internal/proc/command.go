// Package proc is the only place that starts processes. It bounds them in time,
// keeps secrets from them, and sees that none outlives its step or pawl.
//
// Trusted tools, such as git, run on the Direct host as pawl's own children.
// Agents, checks and hooks run on a Supervisor's host, each under a reaper:
//
//	pawl -> reaper (pawl again, see reaper.go) -> command -> its descendants
//
// The reaper applies the sandbox, and kills the descendants when the command
// ends, when it is stopped and when pawl dies. If a reaper is itself killed, its
// processes are found by their marker (marker.go): at once if pawl lives, and
// otherwise by the next pawl that takes the supervisor's lock (lock.go).
package proc

import (
	"context"
	"io"
	"time"
)

// Command is a program to run.
type Command struct {
	// Args is the program, found on PATH, and its arguments.
	Args []string
	// Dir overrides the host's folder.
	Dir string
	// Env is added to the host's environment, as NAME=value. Unset removes names from it.
	Env, Unset []string
	// Stdin is closed after its last byte; nil is empty.
	Stdin io.Reader
	// Stdout and Stderr may be nil, or the same writer. They get the raw bytes.
	Stdout, Stderr io.Writer
	// Timeout bounds the whole run and Idle the time between outputs; 0 is no bound.
	// Time asleep counts against neither.
	Timeout, Idle time.Duration
}

// Ending says why a process ended.
type Ending string

// The endings.
const (
	Exited   Ending = "exited"
	Signaled Ending = "signaled" // by a signal that pawl did not send
	TimedOut Ending = "timed_out"
	WentIdle Ending = "idle"
	Stopped  Ending = "stopped" // by Stop or its context
)

// Exit is how a process ended. Code is meaningful only for Exited.
type Exit struct {
	Ending Ending
	Code   int
}

// OK reports whether the process exited by itself with status 0.
func (e Exit) OK() bool { return e.Ending == Exited && e.Code == 0 }

// Host starts processes in one place, under one set of rules.
type Host interface {
	// Start fails only if the program could not be started; the error wraps
	// fs.ErrNotExist if it does not exist. The process is stopped when ctx ends.
	Start(ctx context.Context, cmd Command) (Process, error)
}

// Process is a running command and all of its descendants.
type Process interface {
	// Wait returns once the process has ended, every descendant is dead and
	// all output is delivered. It may be called more than once.
	Wait() Exit
	// Stop interrupts the process and kills it after a grace period. It does not block.
	Stop()
	// Sweep kills what a long-lived process has left in the background, and
	// leaves the process itself alone.
	Sweep()
}

// Run starts a command and waits for it.
func Run(ctx context.Context, host Host, cmd Command) (Exit, error) {
	process, err := host.Start(ctx, cmd)
	if err != nil {
		return Exit{}, err
	}
	return process.Wait(), nil
}
