package workspace

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"pawl/internal/gitid"
	"pawl/internal/proc"
)

// Workspace is a folder of files to work on. Its hosts may be used
// concurrently; its other methods are for one goroutine at a time.
type Workspace struct {
	// Dir holds the files.
	Dir string
	// Temp is its private TMPDIR, outside Dir.
	Temp string
	// Slot is a small number, from 1, that no other workspace of the repository has.
	Slot int

	pool  *Pool
	lock  *flock.Flock
	state state

	fresh, unbuilt, held bool
	at                   gitid.Rev  // what is checked out
	tree                 gitid.Tree // what the private index holds; "" if unknown
	pristine             bool       // the files and .git are as a checkout left them
	layout               layout
	adopted              bool // at came from a Snapshot here, and nobody has asked for it yet
	settled              stillness
	gitFiles             map[string]string // what .git was last given
	watched              map[string]watchedFolder
	armed                map[string]bool // guarded by the pool's alarm

	acquired atomic.Bool
	touched  atomic.Bool // the files may differ from the private index
	running  atomic.Int32
}

// trackedHost lets the workspace know when its files may be changing.
type trackedHost struct {
	proc.Host
	workspace *Workspace
}

func (h trackedHost) Start(ctx context.Context, cmd proc.Command) (proc.Process, error) {
	w := h.workspace
	w.running.Add(1)
	w.touched.Store(true)
	ended := sync.OnceFunc(func() { w.running.Add(-1) })
	process, err := h.Host.Start(ctx, cmd)
	if err != nil {
		ended()
		return nil, err
	}
	return trackedProcess{process, ended}, nil
}

type trackedProcess struct {
	proc.Process
	ended func()
}

func (p trackedProcess) Wait() proc.Exit {
	defer p.ended()
	return p.Process.Wait()
}

// observe is called before a scan of the files, and reports whether they may
// have changed since the last. A process that still runs may change them again.
func (w *Workspace) observe() (touched bool) {
	touched = w.touched.Swap(false)
	if w.running.Load() > 0 {
		w.touched.Store(true)
	}
	return touched
}
