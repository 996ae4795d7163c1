package workspace

import (
	"context"
	"path"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// move goes from one tree to another without looking at the files they share.
// It reports false if a full reset is needed.
func (w *Workspace) move(ctx context.Context, tree gitid.Tree) bool {
	if w.tree == tree {
		return true
	}
	changes, err := w.pool.repo.Diff(ctx, w.tree, tree)
	if err != nil || slices.ContainsFunc(changes, mayStrandFiles) {
		return false
	}
	args := []string{"read-tree", "-m", "-u", string(w.tree), string(tree)}
	if w.mayRestore(ctx, changes) {
		args = []string{"restore", "--source", string(tree), "--staged", "--worktree", "--"}
		for _, change := range changes {
			args = append(args, ":(literal)"+change.Path)
		}
	}
	_, err = w.view().git(ctx, args...)
	return err == nil
}

// mostRestored is where naming paths stops paying: git holds each against every file of the index.
const mostRestored = 24

// mayRestore reports whether git can be given just the changed paths, which
// spares it a walk of both trees. Unlike read-tree, restore fires post-checkout,
// goes by the old attributes, and deletes last, which takes a respelled file with it.
func (w *Workspace) mayRestore(ctx context.Context, changes []git.Change) bool {
	config, err := w.pool.repo.Config(ctx)
	return err == nil && !config.HasHooks() && len(changes) > 0 && len(changes) <= mostRestored && !respells(changes) &&
		!slices.ContainsFunc(changes, func(c git.Change) bool { return path.Base(c.Path) == ".gitattributes" })
}

// respells reports whether the changes hold two names that some file systems take for one.
func respells(changes []git.Change) bool {
	spellings := map[string]string{}
	for _, change := range changes {
		for name := change.Path; name != "."; name = path.Dir(name) {
			folded := cases.Fold().String(norm.NFD.String(name))
			if other, seen := spellings[folded]; seen && other != name {
				return true
			}
			spellings[folded] = name
		}
	}
	return false
}

// mayStrandFiles reports whether a change can leave files that are neither tracked nor ignored.
func mayStrandFiles(change git.Change) bool {
	return path.Base(change.Path) == ".gitignore" || change.Old.Mode == git.ModeSubmodule
}
