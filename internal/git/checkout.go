package git

import (
	"context"
	"slices"
	"strings"
	"time"

	"pawl/internal/gitid"
)

// checkoutTime is longer than git needs to update the files of a checkout.
const checkoutTime = time.Minute

// Head returns the user's current branch, "" if detached, and its commit.
func (r *Repo) Head(ctx context.Context) (gitid.Branch, gitid.Rev, error) {
	branch, err := r.Run(ctx, "branch", "--show-current")
	if err != nil {
		return "", gitid.Rev{}, err
	}
	rev, found, err := r.Resolve(ctx, "HEAD")
	if err == nil && !found {
		err = ErrNoCommits
	}
	return gitid.Branch(branch), rev, err
}

// CheckedOutAt finds a worktree that has the branch checked out, or is rebasing it.
func (r *Repo) CheckedOutAt(branch gitid.Branch) (dir string, ok bool) {
	ctx := context.Background()
	// If git cannot list the worktrees, it cannot move the branch either, and says why then.
	out, _ := r.Exec(ctx, Call{Args: []string{"worktree", "list", "--porcelain", "-z"}})
	for _, line := range out.Fields() {
		if name, begins := strings.CutPrefix(line, "worktree "); begins {
			dir = name
		}
		if dir == r.ownDir {
			// git names a submodule's checkout by its git directory.
			dir = r.home()
		}
		if line == "branch "+string(branch.Ref()) || line == "detached" && r.isRebasing(ctx, dir, branch) {
			return dir, true
		}
	}
	return "", false
}

// isRebasing reports whether a worktree is in the middle of rebasing a branch. Only `git branch` tells.
func (r *Repo) isRebasing(ctx context.Context, dir string, branch gitid.Branch) bool {
	args := []string{"branch", "--points-at=HEAD", "--no-column", "--format=%(refname)"}
	out, err := r.Exec(ctx, Call{Dir: dir, Args: args})
	return err == nil && strings.Contains(out.Stdout, "(no branch, rebasing "+string(branch)+")\n")
}

// Dirty lists the uncommitted paths of the user's checkout, untracked files included.
func (r *Repo) Dirty(ctx context.Context) ([]string, error) {
	if r.Root == "" {
		return nil, nil
	}
	status := []string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"}
	out, err := r.Exec(ctx, Call{Args: status})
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
// The call may hold further settings and variables.
func (r *Repo) FastForward(ctx context.Context, to gitid.Commit, call Call) (Output, error) {
	defer r.noteUpdate(checkoutTime)()
	call.Config = append(call.Config, "core.fsync=objects,reference,index")
	call.Args = []string{
		"merge", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--quiet", string(to),
	}
	return r.Exec(ctx, call)
}
