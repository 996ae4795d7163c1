package proc

import (
	"context"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Direct runs trusted tools, such as git, as pawl's own children: unconfined,
// in pawl's environment, and out of reach of the terminal's Ctrl-C. Stopping
// one ends its process group. Daemons that it leaves on purpose, such as a
// signing agent, live on.
var Direct Host = direct{}

type direct struct{ foreground bool }

// Foreground runs a trusted command that may talk to the user. It keeps pawl's
// terminal, and pawl's own streams where the command names none.
func Foreground(ctx context.Context, cmd Command) (Exit, error) {
	if cmd.Stdin == nil {
		cmd.Stdin = os.Stdin
	}
	if cmd.Stdout == nil {
		cmd.Stdout = os.Stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = os.Stderr
	}
	return Run(ctx, direct{foreground: true}, cmd)
}

// Start implements Host.
func (d direct) Start(ctx context.Context, cmd Command) (Process, error) {
	prog, err := prepare(ctx, cmd, "", os.Environ())
	if err != nil {
		return nil, err
	}
	child := prog.command(tiedToParent(!d.foreground))
	streams, err := connect(child, cmd)
	if err != nil {
		return nil, err
	}
	var p *process
	started := make(chan error, 1)
	go func() {
		// Linux sends the parent-death signal when the thread that started the
		// child ends, so this goroutine keeps the thread until the child is gone.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := child.Start(); err != nil {
			started <- err
			return
		}
		pid, reaped := child.Process.Pid, make(chan struct{})
		p = watch(ctx, cmd, streams, func() { go d.terminate(pid, reaped) }, func() {})
		started <- nil
		exit := awaitExit(child)
		wasStopped := !p.settle(exit.Ending)
		if wasStopped && !d.foreground {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // what ignored the request to end
		}
		close(reaped)
		p.finish(exit)
	}()
	if err := <-started; err != nil {
		streams.abandon()
		return nil, prog.explain(err)
	}
	return p, nil
}

// terminate asks first, which lets git remove its lock files.
func (d direct) terminate(pid int, reaped <-chan struct{}) {
	if !d.foreground {
		pid = -pid
	}
	_ = syscall.Kill(pid, syscall.SIGTERM)
	_ = syscall.Kill(pid, syscall.SIGCONT) // it may be stopped for reading the terminal
	select {
	case <-reaped:
	case <-time.After(stopGrace):
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}
