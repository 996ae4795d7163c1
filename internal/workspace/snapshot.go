package workspace

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

var errNestedRepository = errors.New("a repository inside the workspace hides its files")

// unreadable finds git's complaint of a folder that it cannot read. It only warns, and would lose the files there.
// The rest of its error output may be a filter's.
var unreadable = regexp.MustCompile(`(?m)could not open directory|^(warning: .*|error: .*|[^:\n]*): Permission denied$`)

// Snapshot stores the workspace's files in the repository, whatever was or was
// not committed there. It leaves out ignored files and byproducts that were not staged, and what
// copy or set-up placed, keeps submodule pointers, and takes a nested repository as plain files.
func (w *Workspace) Snapshot(ctx context.Context) (gitid.Tree, error) {
	tree, err := w.snapshot(ctx)
	if err != nil {
		return "", fmt.Errorf("snapshot %s: %w", w.Dir, err)
	}
	return tree, nil
}

func (w *Workspace) snapshot(ctx context.Context) (tree gitid.Tree, err error) {
	if err := w.openSubmodules(ctx, w.at.Tree, func(module) error { return nil }); err != nil {
		return "", err
	}
	if w.indexed {
		tree, err = w.capture(ctx)
	}
	if !w.indexed || err != nil && ctx.Err() == nil {
		if err = w.rebuildIndex(ctx); err == nil {
			tree, err = w.capture(ctx)
		}
	}
	w.indexed = err == nil
	if err != nil {
		return "", err
	}
	return tree, w.expireSetup(ctx, tree)
}

func (w *Workspace) capture(ctx context.Context) (gitid.Tree, error) {
	v := w.view()
	if err := w.followStaging(ctx); err != nil {
		return "", err
	}
	added, err := v.git(ctx, "add", "--all", "--sparse", "--no-ignore-errors")
	if err != nil {
		return "", err
	}
	if unreadable.MatchString(added.Stderr) {
		return "", errors.New(strings.TrimSpace(added.Stderr))
	}
	tree, err := v.writeTree(ctx)
	if err != nil {
		return "", err
	}
	changes, err := w.pool.repo.Diff(ctx, w.at.Tree, tree)
	if err != nil {
		return "", err
	}
	undo, err := w.unwanted(ctx, changes)
	if err != nil || len(undo) == 0 {
		return tree, err
	}
	if err := v.stage(ctx, undo, len(tree)); err != nil {
		return "", err
	}
	return v.writeTree(ctx)
}

// unwanted returns the old entries of the changes that must not be kept.
func (w *Workspace) unwanted(ctx context.Context, changes []git.Change) (map[string]git.Entry, error) {
	modulesEdited := slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == modulesFile })
	undo := map[string]git.Entry{}
	for _, c := range changes {
		switch {
		case c.Old.IsZero() && w.isPlaced(c.Path):
			undo[c.Path] = c.Old
		case c.Old.Mode == git.ModeSubmodule && (c.New.Mode == git.ModeSubmodule || !modulesEdited):
			undo[c.Path] = c.Old
		case c.New.Mode == git.ModeSubmodule:
			return nil, fmt.Errorf("%q: %w", c.Path, errNestedRepository)
		}
	}
	byproducts, err := w.byproducts(ctx, changes)
	for _, name := range byproducts {
		undo[name] = git.Entry{}
	}
	return undo, err
}

// stage sets index entries, and removes those that are zero.
func (v view) stage(ctx context.Context, entries map[string]git.Entry, idLength int) error {
	var lines strings.Builder
	for name, entry := range entries {
		fmt.Fprintf(&lines, "%o %0*s\t%s\x00", entry.Mode, idLength, entry.ID, name)
	}
	_, err := v.feed(ctx, lines.String(), "update-index", "--add", "--replace", "-z", "--index-info")
	return err
}

// rebuildIndex is the slow way, for when the index cannot be trusted, its
// objects were pruned, files are unreadable, or there are nested repositories.
func (w *Workspace) rebuildIndex(ctx context.Context) error {
	v := w.view()
	if err := errors.Join(w.writeExcludes(), w.rereadIndex(ctx)); err != nil {
		return err
	}
	// git walks into any folder that has an index entry, even a repository. The
	// entry made here has no file, so the next `git add` drops it again.
	placeholder := git.Entry{Mode: git.ModeFile, ID: gitid.Blob(w.at.Tree)}
	for opened := map[string]git.Entry{}; ; {
		// --killed finds the repositories that have taken the place of a tracked file.
		untracked, err := v.git(ctx, "ls-files", "--others", "--killed", "--exclude-standard", "-z")
		if err != nil {
			return err
		}
		before := len(opened)
		for _, name := range untracked.Fields() {
			if strings.HasSuffix(name, "/") {
				opened[name+".pawl-placeholder"] = placeholder
			}
		}
		if len(opened) == before {
			return nil
		}
		if err := v.stage(ctx, opened, len(w.at.Tree)); err != nil {
			return err
		}
	}
}
