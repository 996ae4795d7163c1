package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"pawl/internal/gitid"
)

// The files in a slot's record folder.
const (
	lockFile         = "lock"
	stateFile        = "state.json"
	holdFile         = "hold"
	indexFile        = "index"
	scratchIndexFile = "scratch-index"
	emptyDir         = "empty"
	excludeFile      = "exclude"
	modulesDir       = "modules"
	inventoryFile    = "inventory"
)

// state is what outlasts a process.
type state struct {
	// Home holds the workspace's Dir and Temp. It is "" in a vacant slot.
	Home string `json:"home"`
	// Repo is where the git directory was when the workspace was made.
	Repo string `json:"repo,omitempty"`
	// Kind is set when the slot is taken, and stays until it is vacant again.
	Kind kind `json:"kind,omitempty"`
	contents
}

// contents is what is known of the files that git does not track.
type contents struct {
	// Stamp identifies the set-up that last succeeded.
	Stamp string `json:"stamp,omitempty"`
	// Placed lists what copy and set-up put there. Folders end in a slash.
	Placed []string `json:"placed,omitempty"`
	// BuiltFrom is the tree from which set-up built something, or "" if it only installed.
	BuiltFrom gitid.Tree `json:"built_from,omitempty"`
	// OnCaches says that set-up found caches in place, so that it may have left something else than it would afresh.
	OnCaches bool `json:"on_caches,omitempty"`
	// Ignored is the ignored work that was last put on a ref.
	Ignored gitid.Tree `json:"ignored,omitempty"`
}

func (w *Workspace) record(name string) string {
	return filepath.Join(w.pool.records, strconv.Itoa(w.Slot), name)
}

// pin is the ref that names what the workspace has checked out, and keeps that from git's gc.
func (w *Workspace) pin() gitid.Ref {
	return gitid.Ref("refs/pawl/workspaces/" + strconv.Itoa(w.Slot))
}

func (w *Workspace) save() error {
	data, err := json.Marshal(w.state)
	if err != nil {
		return err
	}
	return renameio.WriteFile(w.record(stateFile), data, 0o600, renameio.WithTempDir(w.record("")))
}

func (w *Workspace) load() error {
	data, err := os.ReadFile(w.record(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(data, &w.state)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.record(stateFile), err)
	}
	switch {
	case filepath.Base(filepath.Dir(w.state.Home)) == filepath.Base(w.pool.dir):
		w.settleIn(w.state.Home)
	case w.state.Repo != "" && !isFolder(w.state.Repo):
		// The repository has moved. Its old workspaces are only saved from and removed.
		w.settleIn(w.state.Home)
		w.repoint()
	default:
		// A copy of a repository must not take over the original's workspaces.
		w.state = state{}
	}
	return nil
}

// repoint points the workspace's .git at the moved repository's objects, so that its commits can be read.
// A failure is not reported here, since reading them will fail too.
func (w *Workspace) repoint() {
	if root, err := os.OpenRoot(w.Dir); err == nil {
		_ = root.WriteFile(".git/"+alternatesFile, []byte(w.pool.alternates()), 0o644)
		_ = root.Close()
	}
}

func (w *Workspace) settleIn(home string) {
	w.state.Home, w.Dir, w.Temp = home, filepath.Join(home, "work"), filepath.Join(home, "tmp")
}

func (w *Workspace) vacant() bool { return w.state.Home == "" }

// slots lists the slots that have ever been used.
func (p *Pool) slots() ([]int, error) {
	entries, err := os.ReadDir(p.records)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var slots []int
	for _, entry := range entries {
		if slot, err := strconv.Atoi(entry.Name()); err == nil {
			slots = append(slots, slot)
		}
	}
	slices.Sort(slots)
	return slots, nil
}

// lockSlot takes a slot if it is free and suits; otherwise it returns nil. The caller holds p.mu.
func (p *Pool) lockSlot(slot int, suits func(*Workspace) bool) (*Workspace, error) {
	if p.owned[slot] != nil {
		return nil, nil
	}
	w := &Workspace{Slot: slot, pool: p}
	if err := os.MkdirAll(w.record(""), 0o700); err != nil {
		return nil, err
	}
	w.lock = flock.New(w.record(lockFile))
	if locked, err := w.lock.TryLock(); !locked {
		return nil, err
	}
	hold, err := w.readHold()
	w.held = hold.Ref != ""
	// Remove the lock files that a dead process left, even if this slot is not going to be used.
	err = errors.Join(err, w.load(), p.repo.ClearLocks(w.pin()), os.RemoveAll(w.record(indexFile+".lock")))
	if err != nil || !suits(w) {
		return nil, errors.Join(err, w.lock.Unlock())
	}
	p.owned[slot] = w
	return w, nil
}

// claim takes a workspace left by an earlier process, or else the lowest vacant slot. The caller holds p.mu.
func (p *Pool) claim(k kind) (*Workspace, error) {
	if w, err := p.claimKept(k); w != nil || err != nil {
		return w, err
	}
	for slot := 1; ; slot++ {
		w, err := p.lockSlot(slot, func(w *Workspace) bool { return w.vacant() && !w.held })
		if err != nil {
			return nil, err
		}
		if w != nil {
			w.state.Kind, w.unbuilt = k, true
			w.settleIn(filepath.Join(p.dir, strconv.Itoa(slot)))
			return w, nil
		}
	}
}

func (p *Pool) claimKept(k kind) (*Workspace, error) {
	slots, err := p.slots()
	if err != nil {
		return nil, err
	}
	for _, slot := range slots {
		w, err := p.lockSlot(slot, func(w *Workspace) bool {
			return filepath.Dir(w.state.Home) == p.dir && w.state.Kind == k && !w.held
		})
		if w != nil || err != nil {
			return w, err
		}
	}
	return nil, nil
}

func (p *Pool) disown(w *Workspace) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = w.lock.Unlock() // closing the file unlocks it in any case
	delete(p.owned, w.Slot)
}
