package workspace

import (
	"context"
	"maps"
	"slices"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// layout is the parts of a tree that need more than git's own checkout.
type layout struct {
	tree       gitid.Tree
	folders    []string // in order, which puts parents first
	submodules map[string]gitid.Commit
	manifests  map[string]gitid.Blob // the files that a set-up reads
}

func (w *Workspace) layoutOf(ctx context.Context, tree gitid.Tree) (layout, error) {
	if w.layout.tree == tree && tree != "" {
		return w.layout, nil
	}
	entries, err := w.pool.repo.Find(ctx, tree, func(name string, mode git.Mode) bool {
		return mode == git.ModeDir || mode == git.ModeSubmodule || isManifest(name)
	})
	if err != nil {
		return layout{}, err
	}
	found := layout{tree: tree, submodules: map[string]gitid.Commit{}, manifests: map[string]gitid.Blob{}}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		switch entry := entries[name]; entry.Mode {
		case git.ModeDir:
			found.folders = append(found.folders, name)
		case git.ModeSubmodule:
			found.submodules[name] = gitid.Commit(entry.ID)
		default:
			found.manifests[name] = entry.ID
		}
	}
	if err := w.pool.dropLeftOut(ctx, found.manifests); err != nil {
		return layout{}, err
	}
	w.layout = found
	return found, nil
}
