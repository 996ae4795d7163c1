package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// sparseness is how the user's checkout leaves files out. It is zero for a full checkout.
type sparseness struct {
	patterns string
	// base is the user's own tree. The patterns do not hide a file that differs from it.
	base gitid.Tree
}

func (s sparseness) applies() bool { return s.patterns != "" }

func readSparseness(ctx context.Context, repo *git.Repo) (sparseness, error) {
	enabled, err := repo.Run(ctx, "config", "--type=bool", "--default=false", "core.sparseCheckout")
	if err != nil || enabled != "true" {
		return sparseness{}, err
	}
	patterns, err := readOptional(filepath.Join(repo.OwnDir(), sparseFile))
	if err != nil {
		return sparseness{}, err
	}
	head, _, err := repo.Resolve(ctx, "HEAD")
	return sparseness{patterns: patterns, base: head.Tree}, err
}

// dropLeftOut removes the manifests that the user's sparse checkout lacks, so that nothing is installed for them.
func (p *Pool) dropLeftOut(ctx context.Context, manifests map[string]gitid.Blob) error {
	in, err := p.inherited()
	if err != nil || !in.sparse.applies() || in.sparse.base == "" {
		return err
	}
	inBase, err := p.repo.LookupAll(ctx, in.sparse.base, slices.Collect(maps.Keys(manifests)))
	maps.DeleteFunc(manifests, func(name string, _ gitid.Blob) bool {
		return !inBase[name].IsZero() && !exists(filepath.Join(p.repo.Root, name))
	})
	return err
}

// skipped lists the index's files that the sparse patterns leave out, sorted.
func (v view) skipped(ctx context.Context) ([]string, error) {
	listed, err := v.git(ctx, "ls-files", "-t", "-z")
	var names []string
	for _, line := range listed.Fields() {
		if name, isSkipped := strings.CutPrefix(line, "S "); isSkipped {
			names = append(names, name)
		}
	}
	return names, err
}

// revealWork checks out the files that tasks wrote outside the sparse patterns, so that checks and agents see them.
func (w *Workspace) revealWork(ctx context.Context, tree gitid.Tree) error {
	in, err := w.pool.inherited()
	if err != nil || !in.sparse.applies() || in.sparse.base == "" {
		return err
	}
	changes, err := w.pool.repo.Diff(ctx, in.sparse.base, tree)
	if err != nil || len(changes) == 0 {
		return err
	}
	v := w.view()
	skipped, err := v.skipped(ctx)
	if err != nil {
		return err
	}
	var hidden []string
	for _, change := range changes {
		if _, found := slices.BinarySearch(skipped, change.Path); found {
			hidden = append(hidden, change.Path)
		}
	}
	if err := v.withPaths(ctx, hidden, "update-index", "--no-skip-worktree"); err != nil {
		return err
	}
	return v.withPaths(ctx, hidden, "checkout-index", "--force", "--index")
}

// rereadIndex replaces the private index by one of the checked-out tree, in which the same files are left out.
// If the old index cannot say which those are, no missing file counts as deleted.
func (w *Workspace) rereadIndex(ctx context.Context) error {
	in, err := w.pool.inherited()
	if err != nil {
		return err
	}
	v := w.view()
	var skipped []string
	known := false
	if in.sparse.applies() && exists(v.index) {
		skipped, err = v.skipped(ctx)
		known = err == nil
	}
	if err := v.startOver(); err != nil {
		return err
	}
	if _, err := v.git(ctx, "read-tree", string(w.at.Tree)); err != nil || !in.sparse.applies() {
		return err
	}
	missing, err := v.git(ctx, "ls-files", "--deleted", "-z")
	if err != nil {
		return err
	}
	leftOut := slices.DeleteFunc(missing.Fields(), func(name string) bool {
		_, found := slices.BinarySearch(skipped, name)
		return known && !found
	})
	return v.withPaths(ctx, leftOut, "update-index", "--skip-worktree")
}
