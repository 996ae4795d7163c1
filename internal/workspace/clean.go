package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// Clean removes the workspaces that nobody is using, after saving the work in
// them: held edits to their ref, other edits and agents' own commits under
// refs/pawl/saved/. If any saving fails, nothing is removed.
func (p *Pool) Clean(ctx context.Context) (removed int, salvaged []Salvaged, err error) {
	for _, w := range p.takeIdle() {
		p.disown(w)
	}
	idle, err := p.lockAll(func(w *Workspace) bool { return w.held || !w.vacant() })
	for _, w := range idle {
		defer p.disown(w)
		saved, failure := w.saveAll(ctx)
		salvaged, err = append(salvaged, saved...), errors.Join(err, failure)
	}
	if err != nil {
		return 0, salvaged, fmt.Errorf("nothing was removed, because not all work could be saved: %w", err)
	}
	for _, w := range idle {
		if err := w.remove(); err != nil {
			return removed, salvaged, err
		}
		removed++
	}
	_ = os.Remove(p.dir) // stays if a live process has workspaces in it
	return removed, salvaged, nil
}

func (w *Workspace) saveAll(ctx context.Context) (saved []Salvaged, err error) {
	var onRef gitid.Tree
	if w.held {
		held, err := w.salvage(ctx)
		if err != nil {
			return nil, err
		}
		saved, onRef = append(saved, held), held.Rev.Tree
	}
	if w.gone() {
		return saved, nil
	}
	defer w.pool.repo.HoldOffGC(ctx)()
	tree, err := w.snapshotLeftovers(ctx, "")
	if err != nil {
		return saved, err
	}
	commits, err := w.fetchCommits(ctx)
	if err != nil || len(commits) == 0 && (tree == w.at.Tree || tree == onRef) {
		return saved, err
	}
	rev, err := w.commitFound(ctx, tree, commits)
	if err != nil {
		return saved, err
	}
	ref := gitid.Ref("refs/pawl/saved/" + rev.Commit.Short())
	if err := w.pool.repo.SetRef(ctx, ref, rev.Commit); err != nil {
		return saved, fmt.Errorf("save %s: %w", w.Dir, err)
	}
	return append(saved, Salvaged{Ref: ref, Rev: rev}), nil
}

// fetchCommits brings over what an agent committed or stashed in the workspace's own .git.
func (w *Workspace) fetchCommits(ctx context.Context) ([]gitid.Commit, error) {
	gitDir := filepath.Join(w.Dir, ".git")
	// With nothing but the folder for alternates, it has no objects of its own.
	if entries, _ := os.ReadDir(filepath.Join(gitDir, "objects")); len(entries) <= 1 {
		return nil, nil
	}
	repo, local := w.pool.repo, []string{"protocol.file.allow=always", "protocol.version=2"}
	listed, err := repo.Exec(ctx, git.Call{Config: local, Args: []string{"ls-remote", gitDir, "HEAD", "refs/heads/*", "refs/stash"}})
	if err != nil {
		return nil, fmt.Errorf("read the commits in %s: %w", gitDir, err)
	}
	var tips []gitid.Commit
	args := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", gitDir}
	for line := range strings.Lines(listed.Stdout) {
		id, _, _ := strings.Cut(line, "\t")
		if tip := gitid.Commit(id); tip != w.at.Commit && !slices.Contains(tips, tip) {
			tips, args = append(tips, tip), append(args, id)
		}
	}
	if len(tips) > 0 {
		_, err = repo.Exec(ctx, git.Call{Config: local, Args: args})
	}
	return tips, err
}

// remove deletes the workspace and leaves its slot vacant. The lock file stays,
// since another process may be about to lock it.
func (w *Workspace) remove() error {
	if !w.vacant() {
		// Once it is out of the way, a half-deleted workspace cannot pass for an edited one.
		doomed := filepath.Join(w.Temp, "removed")
		if emptyFolder(w.Temp) == nil {
			_ = os.Rename(w.Dir, doomed)
		}
		if err := removeCheckout(w.state.Home); err != nil {
			return err
		}
	}
	return errors.Join(
		w.pool.repo.DeleteRefs(context.Background(), w.pin()),
		w.dropRecords(), os.RemoveAll(w.record(excludeFile)), os.RemoveAll(w.record(stateFile)),
	)
}
