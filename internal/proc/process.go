package proc

import (
	"context"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// stopGrace is how long an interrupted process has to report and clean up.
const stopGrace = 2 * time.Second

// process is the part of a Process that every host shares: its bounds in time,
// its output and its ending.
type process struct {
	streams          *streams
	interrupt, sweep func()
	done             chan struct{}
	exit             Exit

	mu          sync.Mutex
	ending      Ending // set by the first of a stop and the process's own end
	total, idle *Timer
	release     func() bool
}

// watch takes charge of a command that has just started. Its host must call finish.
func watch(ctx context.Context, cmd Command, streams *streams, interrupt, sweep func()) *process {
	p := &process{streams: streams, interrupt: interrupt, sweep: sweep, done: make(chan struct{})}
	p.total, p.idle = p.stopAfter(cmd.Timeout, TimedOut), p.stopAfter(cmd.Idle, WentIdle)
	p.release = context.AfterFunc(ctx, p.Stop)
	streams.startCopying(p.idle.Restart)
	return p
}

func (p *process) stopAfter(bound time.Duration, why Ending) *Timer {
	return AfterAwake(bound, func() { p.stop(why) })
}

// settle records why the process ends, unless that is already known.
func (p *process) settle(why Ending) (first bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ending != "" {
		return false
	}
	p.ending = why
	return true
}

func (p *process) stop(why Ending) {
	if p.settle(why) {
		p.interrupt()
	}
}

// finish is called once, when the process has ended.
func (p *process) finish(exit Exit) {
	p.settle(exit.Ending)
	if p.ending != exit.Ending {
		exit = Exit{Ending: p.ending}
	}
	p.release()
	p.streams.finish()
	p.total.Stop()
	p.idle.Stop()
	p.exit = exit
	close(p.done)
}

// Wait implements Process.
func (p *process) Wait() Exit {
	<-p.done
	return p.exit
}

// Stop implements Process.
func (p *process) Stop() { p.stop(Stopped) }

// Sweep implements Process.
func (p *process) Sweep() { p.sweep() }

func exitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Ending: Signaled}
	}
	return Exit{Ending: Exited, Code: status.ExitStatus()}
}

// awaitExit waits for a command that has started.
func awaitExit(cmd *exec.Cmd) Exit {
	_ = cmd.Wait() // its state tells more
	if cmd.ProcessState == nil {
		return Exit{Ending: Signaled}
	}
	return exitOf(cmd.ProcessState.Sys().(syscall.WaitStatus))
}
