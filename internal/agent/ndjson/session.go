package ndjson

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/ndjson/wire"
	"pawl/internal/event"
	"pawl/internal/proc"
)

// farewell is how long a process has to exit by itself once its input is closed.
const farewell = 2 * time.Second

// session is one running process of an agent.
type session struct {
	role event.Role
	// The folders are held open, so that one made anew cannot pass for the old.
	workspace, temp *os.Root

	process proc.Process
	stdin   *io.PipeWriter
	exited  chan struct{}

	mu      sync.Mutex
	current *exchange
}

// start runs the agent, with first as the receiver of its earliest output.
func start(ctx context.Context, command proc.Command, first *exchange) (_ *session, err error) {
	call := first.call
	s := &session{role: call.Role, current: first, exited: make(chan struct{})}
	if s.workspace, s.temp, err = openFolders(call); err != nil {
		return nil, err
	}
	stdout := proc.NewLines(wire.MaxLineBytes,
		func(line []byte) { s.deliver(func(x *exchange) { x.receive(line) }) },
		func() { s.deliver(func(x *exchange) { x.violated(wire.ErrOversized) }) })
	stderr := proc.NewLines(wire.MaxLineBytes,
		func(line []byte) { s.deliver(func(x *exchange) { x.receiveStderr(line) }) }, nil)
	command.Stdin, s.stdin = io.Pipe()
	command.Stdout, command.Stderr = stdout, stderr
	if s.process, err = call.Host.Start(ctx, command); err != nil {
		s.closeFolders()
		return nil, err
	}
	go func() {
		s.process.Wait()
		_, _ = stdout.Close(), stderr.Close() // these only deliver a last, unended line
		close(s.exited)
	}()
	return s, nil
}

func openFolders(call agent.Call) (workspace, temp *os.Root, err error) {
	if workspace, err = os.OpenRoot(call.Dir); err != nil {
		return nil, nil, folderError{err}
	}
	if temp, err = os.OpenRoot(call.Temp); err != nil {
		_ = workspace.Close()
		return nil, nil, folderError{err}
	}
	return workspace, temp, nil
}

// folderError keeps a missing folder from reading as a missing program.
type folderError struct{ error }

func (s *session) closeFolders() { _, _ = s.workspace.Close(), s.temp.Close() }

// attach directs the process's output to x. With nil it is dropped, and the
// last exchange's fields are the caller's to read.
func (s *session) attach(x *exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = x
}

func (s *session) deliver(to func(*exchange)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		to(s.current)
	}
}

// send does not wait, since a stuck agent may never read. A failed write shows
// as the process's exit or silence.
func (s *session) send(line []byte) {
	go func() { _, _ = s.stdin.Write(line) }()
}

func (s *session) stale() bool {
	select {
	case <-s.exited:
		return true
	default:
		return replaced(s.workspace) || replaced(s.temp)
	}
}

func replaced(folder *os.Root) bool {
	held, heldErr := folder.Stat(".")
	named, namedErr := os.Stat(folder.Name())
	return heldErr != nil || namedErr != nil || !os.SameFile(held, named)
}

// dismiss closes the process's input, and stops it if it does not leave.
func (s *session) dismiss() {
	_ = s.stdin.Close()
	select {
	case <-s.exited:
	case <-time.After(farewell):
	}
	s.stop()
}

// stop returns once the process and its descendants are dead.
func (s *session) stop() {
	_ = s.stdin.Close()
	s.process.Stop()
	<-s.exited
	s.closeFolders()
}
