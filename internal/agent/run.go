package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"pawl/internal/event"
	"pawl/internal/proc"
)

const (
	// MaxLineBytes is the longest line of output that is read; longer ones are skipped.
	MaxLineBytes   = 4 << 20
	maxStderrBytes = 2 << 10
	// Linger is how long a process may take to exit once it has answered.
	Linger = 2 * time.Second
)

// Ended is how an agent's process ended.
type Ended struct {
	Exit proc.Exit
	// Stderr is a short excerpt.
	Stderr string
	// Aborted is set if the process never started or the call was cancelled.
	// It overrules anything that the process printed.
	Aborted *event.Fault
}

// Run runs one process for a call, within the call's time limits, and copies its
// output to call.Stream. Each line of stdout goes to line, which reports whether
// it was the final one: a process that hangs after that is soon stopped.
func Run(ctx context.Context, call Call, cmd proc.Command, line func([]byte) (final bool)) Ended {
	running, stop := context.WithCancel(ctx)
	defer stop()
	stopSoon := sync.OnceFunc(func() { time.AfterFunc(Linger, stop) })
	lines := proc.NewLines(MaxLineBytes, func(text []byte) {
		if line(text) {
			stopSoon()
		}
	}, func() {
		call.Tell(Noted, fmt.Sprintf("skipped a line of more than %d bytes", MaxLineBytes))
	})
	stderr := proc.NewTail(maxStderrBytes)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(lines, call.Stream), io.MultiWriter(stderr, call.Stream)
	cmd.Timeout, cmd.Idle = call.Timeout, call.Idle

	exit, err := proc.Run(running, call.Host, cmd)
	_ = lines.Close() // only flushes
	ended := Ended{Exit: exit, Stderr: Clip(stderr.String(), 2*maxStderrBytes)}
	switch {
	case ctx.Err() != nil:
		ended.Aborted = Cancelled()
	case err != nil:
		ended.Aborted = StartFault(cmd.Args[0], err)
	}
	return ended
}

// Quit reports whether the process ran and then exited by itself.
func (e Ended) Quit() bool { return e.Aborted == nil && e.Exit.Ending == proc.Exited }

// Fault explains an ending that came with no answer.
func (e Ended) Fault(call Call) *event.Fault {
	if e.Aborted != nil {
		return e.Aborted
	}
	code, message := event.CodeCrashed, fmt.Sprintf("the agent exited with status %d and gave no answer", e.Exit.Code)
	switch e.Exit.Ending {
	case proc.TimedOut:
		code, message = event.CodeTimeout, fmt.Sprintf("the agent did not finish within %s", call.Timeout)
	case proc.WentIdle:
		code, message = event.CodeIdle, fmt.Sprintf("the agent was silent for %s", call.Idle)
	case proc.Signaled:
		message = "the agent was killed by a signal"
	case proc.Stopped:
		message = "the agent gave no answer and was stopped"
	}
	if e.Stderr != "" {
		message += ": " + e.Stderr
	}
	return NewFault(code, message)
}

// Cancelled is the fault of a call whose context ended.
func Cancelled() *event.Fault { return NewFault(event.CodeCrashed, "the agent was stopped") }

// StartFault explains why a program could not be started.
func StartFault(program string, err error) *event.Fault {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Missing(fmt.Sprintf("the agent's program %q was not found", program),
			"install it, or set the agent's `command` in pawl.yaml")
	case errors.Is(err, fs.ErrPermission):
		return Missing(fmt.Sprintf("the agent's program %q is not executable", program),
			"make it executable with chmod +x")
	}
	return NewFault(event.CodeCrashed, fmt.Sprintf("cannot start %q: %v", program, err))
}

// Tell reports an activity, clipped to suit a live transcript. Blank text is dropped.
func (c Call) Tell(kind ActivityKind, text string) {
	text = Clip(text, maxRemarkBytes)
	if text != "" {
		c.Report(Activity{Kind: kind, Text: text})
	}
}
