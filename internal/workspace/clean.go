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
	found, err := w.findWork(ctx, tree, tree == onRef)
	if err != nil {
		return saved, err
	}
	for _, rev := range found {
		ref := gitid.Ref("refs/pawl/saved/" + rev.Commit.Short())
		if err := w.pool.repo.SetRef(ctx, ref, rev.Commit); err != nil {
			return saved, fmt.Errorf("save %s: %w", w.Dir, err)
		}
		saved = append(saved, Salvaged{Ref: ref, Rev: rev})
	}
	return saved, nil
}

// findWork commits what is on no ref yet: the edits that make tree with an agent's own commits, and ignored work.
func (w *Workspace) findWork(ctx context.Context, tree gitid.Tree, treeIsSaved bool) (found []gitid.Rev, err error) {
	commits, err := w.fetchCommits(ctx)
	if err != nil {
		return nil, err
	}
	if len(commits) > 0 || tree != w.at.Tree && !treeIsSaved {
		edits, err := w.commitFound(ctx, tree, commits)
		if err != nil {
			return nil, err
		}
		found = append(found, edits)
	}
	if w.ForChecks() {
		return found, nil
	}
	ignored, err := w.unsavedIgnored(ctx)
	if err != nil || ignored == "" {
		return found, err
	}
	rev, err := w.pool.repo.Commit(ignored, "Ignored files found in a workspace")
	return append(found, rev), err
}

// fetchCommits brings over what an agent committed or stashed in the workspace's own .git.
func (w *Workspace) fetchCommits(ctx context.Context) ([]gitid.Commit, error) {
	gitDir := filepath.Join(w.Dir, ".git")
	// If objects/ holds only the folder that names the alternates, nothing was committed here.
	if entries, _ := os.ReadDir(filepath.Join(gitDir, "objects")); len(entries) <= 1 || !isFolder(gitDir) {
		return nil, nil
	}
	if err := w.dropOwnConfig(gitDir); err != nil {
		return nil, err
	}
	repo := w.pool.repo
	read := func(command string, args ...string) (git.Output, error) {
		return repo.Exec(ctx, git.Call{
			Config: []string{"protocol.file.allow=always", "protocol.version=2"},
			// Without --strict, git would first try similar names, such as the path with .git added.
			Args: append([]string{command, "--upload-pack=git upload-pack --strict"}, args...),
		})
	}
	listed, err := read("ls-remote", gitDir, "HEAD", "refs/heads/*", "refs/stash")
	if err != nil {
		return nil, fmt.Errorf("read the commits in %s: %w", gitDir, err)
	}
	var tips []gitid.Commit
	args := []string{"--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", gitDir}
	for line := range strings.Lines(listed.Stdout) {
		id, _, _ := strings.Cut(line, "\t")
		if tip := gitid.Commit(id); tip != w.at.Commit && !slices.Contains(tips, tip) {
			tips, args = append(tips, tip), append(args, id)
		}
	}
	if len(tips) == 0 {
		return nil, nil
	}
	if _, err := read("fetch", args...); err != nil {
		return nil, err
	}
	return w.notOnUsersBranches(ctx, tips)
}

// notOnUsersBranches leaves out the tips that the workspace only had from the user.
func (w *Workspace) notOnUsersBranches(ctx context.Context, tips []gitid.Commit) ([]gitid.Commit, error) {
	var asked strings.Builder
	for _, tip := range tips {
		asked.WriteString(string(tip) + "\n")
	}
	own, err := w.pool.repo.Exec(ctx, git.Call{
		Args: []string{"rev-list", "--stdin", "--not", "--branches", "--remotes", "--tags"}, Stdin: asked.String(),
	})
	usersOwn := func(tip gitid.Commit) bool { return !strings.Contains(own.Stdout, string(tip)) }
	return slices.DeleteFunc(tips, usersOwn), err
}

// dropOwnConfig takes from a workspace's .git the settings that an agent could have written.
// git is about to read it outside the sandbox, and some settings name programs.
func (w *Workspace) dropOwnConfig(gitDir string) error {
	return errors.Join(
		ensureFolder(gitDir),
		ensureFile(filepath.Join(gitDir, "config"), configText(workspaceSettings(w.pool.repo.ObjectFormat, nil))),
		removeAll(filepath.Join(gitDir, "commondir")),
	)
}

// remove deletes the workspace and leaves its slot vacant. The lock file stays,
// since another process may be about to lock it.
func (w *Workspace) remove() error {
	if !w.vacant() {
		// The workspace is renamed first, so that a half-deleted one is never taken for one with edits.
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
