package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"pawl/internal/gitid"
)

// transferTimeout ends a fetch or a push that hangs.
const transferTimeout = 15 * time.Minute

// Upstream is one of the user's remotes, reached with their own credentials. It is safe for concurrent use.
type Upstream struct {
	Repo *Repo
	Name string

	fetching sync.Mutex
}

func (u *Upstream) transfer(ctx context.Context, args ...string) error {
	defer u.Repo.noteUpdate(transferTimeout)()
	call := Call{Args: args, Config: []string{"advice.pushUpdateRejected=false"}, timeout: transferTimeout}
	_, err := u.Repo.Exec(ctx, call)
	return err
}

// URL is where the remote is, as the user wrote it and as git reads that.
func (u *Upstream) URL(ctx context.Context) (written, expanded string, err error) {
	if expanded, err = u.Repo.Run(ctx, "remote", "get-url", "--", u.Name); err == nil {
		written, err = u.Repo.Run(ctx, "config", "--get", "remote."+u.Name+".url")
	}
	return written, expanded, err
}

// Fetch gives the newest commit of a branch. It moves none of the user's refs.
func (u *Upstream) Fetch(ctx context.Context, branch gitid.Branch) (gitid.Rev, error) {
	u.fetching.Lock()
	defer u.fetching.Unlock()
	ref := u.fetched(branch)
	if err := u.Repo.ClearLocks(ref); err != nil {
		return gitid.Rev{}, err
	}
	refspec := fmt.Sprintf("+%s:%s", branch.Ref(), ref)
	if err := u.transfer(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--refmap=", "--", u.Name, refspec); err != nil {
		return gitid.Rev{}, err
	}
	rev, _, err := u.Repo.Resolve(ctx, string(ref))
	return rev, err
}

func (u *Upstream) fetched(branch gitid.Branch) gitid.Ref {
	return gitid.Ref("refs/pawl/upstream/" + RefPart(u.Name+"/"+string(branch)))
}

// Fetched gives a branch's newest commit as of the last Fetch, if there was one.
func (u *Upstream) Fetched(ctx context.Context, branch gitid.Branch) (tip gitid.Rev, known bool, err error) {
	return u.Repo.Resolve(ctx, string(u.fetched(branch)))
}

// Had reports whether a branch held a commit when it was last fetched.
func (u *Upstream) Had(ctx context.Context, branch gitid.Branch, commit gitid.Commit) (bool, error) {
	tip, known, err := u.Fetched(ctx, branch)
	if err != nil || !known {
		return false, err
	}
	return u.Repo.IsAncestor(ctx, commit, tip.Commit)
}

// Push moves a branch forward to a commit. Only if the branch is at spent, which may be empty, is it replaced instead.
func (u *Upstream) Push(ctx context.Context, branch gitid.Branch, commit, spent gitid.Commit) error {
	// Git LFS uploads its files from a pre-push hook, and pawl's git runs no hooks.
	if stored, _ := os.ReadDir(filepath.Join(u.Repo.Dir, "lfs", "objects")); len(stored) > 0 {
		if err := u.transfer(ctx, "lfs", "push", "--", u.Name, string(commit)); err != nil {
			return err
		}
	}
	err := u.push(ctx, branch, commit, "--no-force")
	if err != nil && spent != "" {
		return u.push(ctx, branch, commit, fmt.Sprintf("--force-with-lease=%s:%s", branch.Ref(), spent))
	}
	return err
}

// ProbePush proves that the remote takes pushes from this user, and sends nothing.
func (u *Upstream) ProbePush(ctx context.Context, commit gitid.Commit) error {
	return u.push(ctx, gitid.Branch("pawl-probe-"+commit), commit, "--dry-run")
}

func (u *Upstream) push(ctx context.Context, branch gitid.Branch, commit gitid.Commit, how string) error {
	refspec := fmt.Sprintf("%s:%s", commit, branch.Ref())
	return u.transfer(ctx, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", how, "--", u.Name, refspec)
}
