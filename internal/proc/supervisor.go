package proc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"pawl/internal/sandbox"
)

// Place is where a host's commands run, and what they may do there.
type Place struct {
	// Dir is the folder of commands that name none.
	Dir string
	// Env is the complete environment.
	Env []string
	// Sandbox is nil for unconfined commands.
	Sandbox *sandbox.Rules
}

// Supervisor runs untrusted commands, each under a reaper of its own.
type Supervisor struct {
	lockPath string
	marker   marker
	life     context.Context // ends at Close
	end      context.CancelFunc
	running  sync.WaitGroup
	leaked   atomic.Bool // some process could not be killed when its command ended

	mu     sync.Mutex
	lock   *os.File // taken for the first command
	lastID commandID
}

// NewSupervisor returns a supervisor that holds a lock on lockPath while it has
// commands to run. It starts none until an earlier holder's processes are gone.
func NewSupervisor(lockPath string) *Supervisor {
	life, end := context.WithCancel(context.Background())
	return &Supervisor{lockPath: sandbox.Resolve(lockPath), marker: newMarker(), life: life, end: end}
}

// Host returns a host whose commands run in place, each in its own session.
//
// Stopping one sends SIGINT to its process group, and SIGKILL after a grace
// period. Sweeping one ends its descendants that have lost their parent or left
// its process group; the others may be the real program behind a wrapper.
func (s *Supervisor) Host(place Place) Host { return supervised{s, place} }

// Close stops the commands that still run, and returns when they and their reapers are gone.
func (s *Supervisor) Close() error {
	s.end()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running.Wait()
	lock := s.lock
	if lock == nil {
		return nil
	}
	s.lock = nil
	defer ownMarkers.Delete(s.marker)
	defer closeFiles(lock)
	if s.leaked.Load() {
		return clearSurvivors(context.Background(), lock)
	}
	return emptyLock(lock)
}

// admit numbers a new command and counts it as running.
func (s *Supervisor) admit(ctx context.Context) (commandID, *os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return 0, nil, errors.New("the supervisor is closed")
	}
	if s.lock == nil {
		lock, err := claimLock(ctx, s.lockPath, s.marker)
		if err != nil {
			return 0, nil, cmp.Or(ctx.Err(), supervisionError(err))
		}
		s.lock = lock
	}
	s.lastID++
	s.running.Add(1)
	return s.lastID, s.lock, nil
}

// awaitEnd waits for a reaper, and finishes its work if it could not.
func (s *Supervisor) awaitEnd(reaper *reaperLink, id commandID) Exit {
	exit, clean := reaper.wait()
	if !clean && s.marker.killSurvivors(context.Background(), s.lockPath, id) != nil {
		s.leaked.Store(true)
		return exit
	}
	_ = os.Remove(censusPath(s.lockPath, id)) // there is none on Linux
	return exit
}

type supervised struct {
	*Supervisor
	place Place
}

// Start implements Host.
func (h supervised) Start(ctx context.Context, cmd Command) (Process, error) {
	j, err := h.job(ctx, cmd)
	if err != nil {
		return nil, err
	}
	id, lock, err := h.admit(ctx)
	if err != nil {
		return nil, err
	}
	j.ID = id
	j.Program.Env = append(j.Program.Env, h.marker.variable(id))
	reaper, streams, err := h.launch(j, cmd, lock)
	if err != nil {
		h.running.Done()
		return nil, err
	}
	p := watch(ctx, cmd, streams, reaper.stop, reaper.sweep)
	release := context.AfterFunc(h.life, p.Stop)
	go func() {
		exit := h.awaitEnd(reaper, id)
		release()
		h.running.Done()
		p.finish(exit)
	}()
	return p, nil
}

// job makes every path absolute, since the reaper's folder is not pawl's.
func (h supervised) job(ctx context.Context, cmd Command) (job, error) {
	prog, err := prepare(ctx, cmd, h.place.Dir, h.place.Env)
	if err != nil {
		return job{}, err
	}
	prog.Dir, err = filepath.Abs(prog.Dir)
	j := job{Program: prog, Marker: h.marker, LockPath: h.lockPath}
	if h.place.Sandbox != nil {
		j.Confined, j.Sandbox = true, h.place.Sandbox.Resolved()
	}
	return j, err
}

// launch starts a reaper and has it start the command. If it fails, nothing is left of either.
func (h supervised) launch(j job, cmd Command, lock *os.File) (*reaperLink, *streams, error) {
	reaper, err := newReaperLink(j)
	if err != nil {
		return nil, nil, err
	}
	cmd.Stdout, cmd.Stderr = piped(cmd.Stdout), piped(cmd.Stderr)
	streams, err := connect(reaper.cmd, cmd)
	if err != nil {
		return nil, nil, err
	}
	if err := reaper.start(lock); err != nil {
		streams.abandon()
		return nil, nil, err
	}
	if err := reaper.run(j); err != nil {
		reaper.stop()
		h.awaitEnd(reaper, j.ID)
		streams.abandon()
		return nil, nil, err
	}
	return reaper, streams, nil
}

// piped hides a file behind a pipe. Given the file itself, a script that writes
// to /dev/stderr would truncate it, or be refused by the sandbox.
func piped(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok {
		return struct{ io.Writer }{file}
	}
	return w
}
