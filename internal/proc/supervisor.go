package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// Place is where a host's commands run, and what they may do there.
type Place struct {
	// Dir is the folder of commands that name none.
	Dir string
	// Env is the complete environment.
	Env []string
	// Sandbox is nil for unconfined commands.
	Sandbox *Sandbox
}

// Supervisor runs untrusted commands through a warden: a second process that is
// the parent of them all, and ends them if pawl dies.
type Supervisor struct {
	lockPath string
	life     context.Context
	end      context.CancelFunc

	mu   sync.Mutex
	link *link
}

// NewSupervisor starts a warden in the background. The warden holds a lock on
// lockPath, and starts nothing until an earlier holder's processes are gone.
func NewSupervisor(lockPath string) *Supervisor {
	life, end := context.WithCancel(context.Background())
	return &Supervisor{lockPath: lockPath, life: life, end: end, link: newLink(life, lockPath)}
}

// Host returns a host whose commands run in place, each in its own session.
//
// Stopping one sends SIGINT to its process group, and SIGKILL after a grace
// period. Sweeping one ends its descendants that have lost their parent or left
// its process group; the others may be the real program behind a wrapper.
func (s *Supervisor) Host(place Place) Host { return supervised{s, place} }

// Close stops the commands that still run, and returns when they and the warden are gone.
func (s *Supervisor) Close() error {
	s.mu.Lock()
	s.end()
	l := s.link
	s.mu.Unlock()
	<-l.gone
	return l.endErr
}

// warden returns the link to the warden, and replaces one that has died.
func (s *Supervisor) warden() (*link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, errors.New("the supervisor is closed")
	}
	select {
	case <-s.link.gone:
		s.link = newLink(s.life, s.lockPath)
	default:
	}
	return s.link, nil
}

type supervised struct {
	supervisor *Supervisor
	place      Place
}

// Start implements Host.
func (h supervised) Start(ctx context.Context, cmd Command) (Process, error) {
	req, err := h.request(ctx, cmd)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = piped(cmd.Stdout), piped(cmd.Stderr)
	streams, err := openStdio(cmd)
	if err != nil {
		return nil, err
	}
	p, err := h.launch(ctx, req, cmd, streams)
	if errors.Is(err, errWardenGone) {
		p, err = h.launch(ctx, req, cmd, streams)
	}
	if err != nil {
		streams.abandon()
	}
	return p, err
}

func (h supervised) launch(ctx context.Context, req request, cmd Command, streams *stdio) (Process, error) {
	l, err := h.supervisor.warden()
	if err != nil {
		return nil, err
	}
	return l.start(ctx, req, cmd, streams)
}

// request makes every path absolute, since the warden's folder is not pawl's.
func (h supervised) request(ctx context.Context, cmd Command) (req request, err error) {
	if req.Program, err = prepare(ctx, cmd, h.place.Dir, h.place.Env); err != nil {
		return req, err
	}
	if req.Program.Dir, err = filepath.Abs(req.Program.Dir); err != nil || h.place.Sandbox == nil {
		return req, err
	}
	req.Confined, req.Sandbox = true, h.place.Sandbox.resolved()
	return req, nil
}

// piped hides a file behind a pipe. Given the file itself, a script that writes
// to /dev/stderr would truncate it, or be refused by the sandbox.
func piped(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok {
		return struct{ io.Writer }{file}
	}
	return w
}
