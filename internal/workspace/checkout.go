package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// Checkout makes the workspace hold exactly at, dropping everything but
// ignored files, and sets it up if it is new or the lock files changed.
func (w *Workspace) Checkout(ctx context.Context, at gitid.Rev) error {
	if w.adopted = false; w.unbuilt {
		defer w.pool.noteMaking(ctx, time.Now())
	}
	if err := w.switchTo(ctx, at); err != nil {
		return err
	}
	return w.setUp(ctx)
}

// Restore undoes what has been written since the checkout, ignored files aside.
func (w *Workspace) Restore(ctx context.Context) error { return w.switchTo(ctx, w.at) }

// Adopt makes at the checked-out commit after a Snapshot, touching only the
// paths in which they differ. It runs no set-up.
func (w *Workspace) Adopt(ctx context.Context, at gitid.Rev) error {
	// An empty folder is in no commit, so it must not be there for a check to find.
	target, err := w.layoutOf(ctx, at.Tree)
	if err != nil {
		return err
	}
	if !w.straysAreIgnored(ctx, target) {
		if _, err := w.view().git(ctx, "clean", "-ffd"); err != nil {
			w.tree = ""
		}
	}
	if err := w.switchTo(ctx, at); err != nil {
		return err
	}
	w.adopted = true
	return w.expireSetup(ctx, at.Tree)
}

func (w *Workspace) switchTo(ctx context.Context, at gitid.Rev) error {
	if at.IsZero() || at.Tree == "" {
		return errors.New("no commit to check out")
	}
	used := w.observe()
	touched := used && !w.stillSince(ctx)
	if w.pristine && !touched && w.at == at && isFolder(w.Dir) {
		if !used {
			return nil
		}
		return w.repairGitDir(at.Commit)
	}
	var pinning errgroup.Group
	if w.at != at {
		pinning.Go(func() error { return w.pool.repo.SetRef(ctx, w.pin(), at.Commit) })
	}
	target, err := w.updateFiles(ctx, at.Tree, touched)
	if err == nil {
		err = w.repairGitDir(at.Commit)
	}
	if err = errors.Join(err, pinning.Wait()); err != nil {
		w.at, w.tree, w.pristine = gitid.Rev{}, "", false
		return fmt.Errorf("check out %s in %s: %w", at.Commit.Short(), w.Dir, err)
	}
	w.at, w.tree, w.pristine = at, at.Tree, true
	w.settle(target)
	return nil
}

func (w *Workspace) updateFiles(ctx context.Context, tree gitid.Tree, touched bool) (layout, error) {
	if w.unbuilt || !isFolder(w.Dir) {
		if err := w.build(); err != nil {
			return layout{}, err
		}
	}
	moved := w.tree != "" && w.tidy(ctx, w.tree) == nil && (!touched || w.matchesIndex(ctx)) && w.move(ctx, tree)
	if !moved {
		if err := w.reset(ctx, tree); err != nil {
			return layout{}, err
		}
	}
	target, err := w.layoutOf(ctx, tree)
	if err != nil {
		return layout{}, err
	}
	return target, w.fillSubmodules(ctx, w.view(), "", target.submodules)
}

// build makes an empty workspace.
func (w *Workspace) build() error {
	w.tree, w.state = "", state{Home: w.state.Home, Repo: w.pool.repo.Dir}
	if err := errors.Join(emptyFolder(w.Dir), ensureFolder(w.Temp), w.dropIndexes(), w.save()); err != nil {
		return err
	}
	w.unbuilt = false
	return nil
}

func (w *Workspace) dropIndexes() error {
	return errors.Join(os.RemoveAll(w.record(indexFile)), os.RemoveAll(w.record(modulesDir)))
}

// matchesIndex looks for changed and for untracked files, both at once.
func (w *Workspace) matchesIndex(ctx context.Context) bool {
	var changed errgroup.Group
	changed.Go(func() error {
		_, err := w.view().git(ctx, "diff-files", "--quiet", "--ignore-submodules")
		return err
	})
	untracked, err := w.view().git(ctx, "clean", "--dry-run", "-ffd")
	return changed.Wait() == nil && err == nil && untracked == git.Output{}
}

// reset assumes nothing about the files or the index.
func (w *Workspace) reset(ctx context.Context, tree gitid.Tree) error {
	if err := errors.Join(w.writeExcludes(), w.tidy(ctx, tree)); err != nil {
		return err
	}
	return w.view().reset(ctx, string(tree))
}

func (v view) reset(ctx context.Context, treeish string) error {
	if err := v.restore(ctx, treeish); err == nil || ctx.Err() != nil {
		return err
	}
	if err := v.startOver(); err != nil {
		return err
	}
	return v.restore(ctx, treeish)
}

func (v view) restore(ctx context.Context, treeish string) error {
	if _, err := v.git(ctx, "read-tree", "--reset", "-u", treeish); err != nil {
		return err
	}
	for {
		// Removing a stray .gitignore uncovers the files that it hid.
		removed, err := v.git(ctx, "clean", "-ffd")
		if err != nil || !strings.Contains(removed.Stdout, ".gitignore") {
			return err
		}
	}
}

// tidy undoes what git does not look at in a tree's folders: permissions, and repositories made in them.
func (w *Workspace) tidy(ctx context.Context, tree gitid.Tree) error {
	current, err := w.layoutOf(ctx, tree)
	if err = errors.Join(err, ensureFolder(w.Dir)); err != nil {
		return err
	}
	gone := map[string]bool{} // or reached only through a link
	for _, folder := range w.stirred(current) {
		name := filepath.Join(w.Dir, folder)
		info, err := os.Lstat(name)
		if gone[folder] = gone[path.Dir(folder)] || err != nil || !info.IsDir(); gone[folder] || folder == "." {
			continue
		}
		allowOwner(name, info.Mode())
		if _, err := os.Lstat(name + "/.git"); err == nil {
			if err := removeAll(name + "/.git"); err != nil {
				return err
			}
		}
	}
	return nil
}
