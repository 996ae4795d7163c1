package workspace

import (
	"sync/atomic"

	"github.com/gofrs/flock"

	"pawl/internal/gitid"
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

	at      gitid.Rev // what is checked out
	layout  layout    // of the tree that was last asked about
	modules []module  // the submodules that the last checkout filled in
	task    string    // whose ignored files are here; "" if they are nobody's
	unbuilt bool      // the slot is taken, and its folders are yet to be made
	indexed bool      // this process wrote the private index, so a snapshot can start from it
	held    bool      // see Hold

	acquired atomic.Bool
}

// ForChecks reports whether the workspace is one that no agent ever uses.
func (w *Workspace) ForChecks() bool { return w.state.Kind == forChecks }
