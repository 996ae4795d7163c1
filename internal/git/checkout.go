package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/gitid"
)

// reftableHead is what a HEAD file names when the real one is kept in a reftable.
const reftableHead gitid.Branch = ".invalid"

// Head returns the user's current branch, "" if detached, and its commit.
func (r *Repo) Head(ctx context.Context) (gitid.Branch, gitid.Rev, error) {
	branch := branchIn(r.ownDir, "HEAD")
	if branch == reftableHead {
		name, err := r.Run(ctx, "branch", "--show-current")
		if err != nil {
			return "", gitid.Rev{}, err
		}
		branch = gitid.Branch(name)
	}
	rev, found, err := r.Resolve(ctx, "HEAD")
	if err == nil && !found {
		err = ErrNoCommits
	}
	return branch, rev, err
}

// firstLine reads one of git's one-line files; an absent one is empty.
func firstLine(elem ...string) string {
	data, _ := os.ReadFile(filepath.Join(elem...))
	line, _, _ := strings.Cut(string(data), "\n")
	return line
}

func branchIn(gitDir, file string) gitid.Branch {
	name, ok := strings.CutPrefix(strings.TrimPrefix(firstLine(gitDir, file), "ref: "), "refs/heads/")
	if !ok {
		return ""
	}
	return gitid.Branch(name)
}

// CheckedOutAt finds a worktree that has the branch checked out, or is rebasing it.
func (r *Repo) CheckedOutAt(branch gitid.Branch) (dir string, ok bool) {
	if branchIn(r.Dir, "HEAD") == reftableHead {
		dir, _ := r.Run(context.Background(), "for-each-ref", "--format=%(worktreepath)", string(branch.Ref()))
		return dir, strings.TrimSpace(dir) != ""
	}
	if main := r.mainCheckout(); main != "" && worksOn(r.Dir, branch) {
		return main, true
	}
	linked, _ := os.ReadDir(filepath.Join(r.Dir, "worktrees"))
	for _, entry := range linked {
		gitDir := filepath.Join(r.Dir, "worktrees", entry.Name())
		if !worksOn(gitDir, branch) {
			continue
		}
		link := firstLine(gitDir, "gitdir")
		if !filepath.IsAbs(link) {
			link = filepath.Join(gitDir, link)
		}
		return filepath.Dir(link), true
	}
	return "", false
}

func worksOn(gitDir string, branch gitid.Branch) bool {
	return branch != "" && slices.ContainsFunc([]string{"HEAD", "rebase-merge/head-name", "rebase-apply/head-name"},
		func(file string) bool { return branchIn(gitDir, file) == branch })
}

// mainCheckout is the folder of the main worktree, or "" if the repository is bare.
func (r *Repo) mainCheckout() string {
	switch {
	case r.ownDir == r.Dir && r.Root != "":
		return r.Root
	case filepath.Base(r.Dir) == ".git":
		return filepath.Dir(r.Dir)
	}
	return ""
}

// Dirty lists the uncommitted paths of the user's checkout, untracked files included.
func (r *Repo) Dirty(ctx context.Context) ([]string, error) {
	if r.Root == "" {
		return nil, nil
	}
	out, err := r.Exec(ctx, Call{Args: []string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"}})
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, line := range out.Fields() {
		paths = append(paths, line[len("XY "):])
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// FastForward moves the user's current branch and files to a descendant. It
// changes nothing if uncommitted or ignored files are in the way.
func (r *Repo) FastForward(ctx context.Context, to gitid.Commit) error {
	_, err := r.Exec(ctx, Call{
		Config: []string{"core.fsync=objects,reference,index"},
		Args:   []string{"merge", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--quiet", string(to)},
	})
	return err
}
