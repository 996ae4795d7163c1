package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"pawl/internal/gitid"
)

// Salvaged is work that was found in a workspace and put on a ref.
type Salvaged struct {
	Ref gitid.Ref
	Rev gitid.Rev
	// Lost says that the workspace was gone. Ref is then as it was, and Rev is zero.
	Lost bool
}

// Salvage saves the edits of each held workspace that no live process is using:
// it commits them on top of what was checked out, and puts that on the held ref.
func (p *Pool) Salvage(ctx context.Context) ([]Salvaged, error) {
	held, err := p.lockAll(func(w *Workspace) bool { return w.held })
	var saved []Salvaged
	for _, w := range held {
		one, failure := w.salvage(ctx)
		if failure == nil {
			saved = append(saved, one)
		}
		err = errors.Join(err, failure)
		p.disown(w)
	}
	return saved, err
}

// lockAll locks the free slots that are wanted. The caller must disown them, also after an error.
func (p *Pool) lockAll(suits func(*Workspace) bool) ([]*Workspace, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	slots, err := p.slots()
	var locked []*Workspace
	for _, slot := range slots {
		w, failure := p.lockSlot(slot, suits)
		if w != nil {
			locked = append(locked, w)
		}
		err = errors.Join(err, failure)
	}
	return locked, err
}

func (w *Workspace) gone() bool {
	_, err := os.Lstat(w.Dir)
	return errors.Is(err, fs.ErrNotExist)
}

func (w *Workspace) salvage(ctx context.Context) (Salvaged, error) {
	held, err := w.readHold()
	if err != nil {
		return Salvaged{}, err
	}
	if w.gone() {
		return Salvaged{Ref: held.Ref, Lost: true}, w.Saved()
	}
	defer w.pool.repo.HoldOffGC(ctx)()
	tree, err := w.snapshotLeftovers(ctx, held.Base)
	if err != nil {
		return Salvaged{}, err
	}
	if _, err := w.KeepIgnored(ctx, IgnoredRef(held.Ref)); err != nil {
		return Salvaged{}, fmt.Errorf("save the ignored files in %s: %w", w.Dir, err)
	}
	rev, err := w.commitFound(ctx, tree, nil)
	if err == nil {
		err = errors.Join(w.pool.repo.ClearLocks(held.Ref), w.pool.repo.SetRef(ctx, held.Ref, rev.Commit))
	}
	if err != nil {
		return Salvaged{}, fmt.Errorf("save %s to %s: %w", w.Dir, held.Ref, err)
	}
	return Salvaged{Ref: held.Ref, Rev: rev}, w.Saved()
}

// snapshotLeftovers snapshots a workspace that an earlier process checked out.
// If its pin was deleted, the base is fallback, or failing that the empty tree.
func (w *Workspace) snapshotLeftovers(ctx context.Context, fallback gitid.Commit) (_ gitid.Tree, err error) {
	repo := w.pool.repo
	for _, name := range []string{string(w.pin()), string(fallback)} {
		if w.at.IsZero() && name != "" {
			if w.at, _, err = repo.Resolve(ctx, name); err != nil {
				return "", err
			}
		}
	}
	if w.at.IsZero() {
		if w.at.Tree, err = repo.Put(ctx, "", nil); err != nil {
			return "", err
		}
	}
	return w.Snapshot(ctx)
}

func (w *Workspace) commitFound(ctx context.Context, tree gitid.Tree, parents []gitid.Commit) (gitid.Rev, error) {
	if !w.at.IsZero() {
		parents = append([]gitid.Commit{w.at.Commit}, parents...)
	}
	return w.pool.repo.Commit(tree, "Work found in a workspace", parents...)
}
