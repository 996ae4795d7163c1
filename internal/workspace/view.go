package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// view is a folder seen through a git directory and an index that lie elsewhere.
type view struct {
	workspace                 *Workspace
	gitDir, dir, index, rules string
}

func (w *Workspace) view() view {
	return view{
		workspace: w, gitDir: w.pool.repo.OwnDir(),
		dir: w.Dir, index: w.record(indexFile), rules: w.record(excludeFile),
	}
}

func (v view) git(ctx context.Context, args ...string) (git.Output, error) {
	return v.feed(ctx, "", args...)
}

func (v view) feed(ctx context.Context, stdin string, args ...string) (git.Output, error) {
	pool := v.workspace.pool
	in, err := pool.inherited()
	if err != nil {
		return git.Output{}, err
	}
	sparse := in.sparse.applies() && v.dir == v.workspace.Dir
	call := git.Call{
		Args: args, Dir: v.dir, Stdin: stdin,
		Env:    []string{"GIT_DIR=" + v.gitDir, "GIT_WORK_TREE=" + v.dir, "GIT_INDEX_FILE=" + v.index},
		Config: append(v.settings(), "core.sparseCheckout="+strconv.FormatBool(sparse)),
	}
	call.Env = append(call.Env, in.transport...)
	if err := v.confineFilters(ctx, &call); err != nil {
		return git.Output{}, err
	}
	out, err := pool.repo.Exec(ctx, call)
	makePrivate(v.index)
	if err == nil {
		pool.tellFilterFailures(out.Stderr)
	}
	return out, err
}

// withPaths runs a git command that reads paths from its input, unless there are none.
func (v view) withPaths(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := v.feed(ctx, strings.Join(paths, "\x00")+"\x00", append(args, "-z", "--stdin")...)
	return err
}

// writeTree stores the tree that the index describes.
func (v view) writeTree(ctx context.Context) (gitid.Tree, error) {
	out, err := v.git(ctx, "write-tree")
	return gitid.Tree(out.Text()), err
}

func (v view) settings() []string {
	settings := []string{
		"core.bare=false", "core.excludesFile=" + v.rules, "core.safecrlf=false",
		"sparse.expectFilesOutsideOfPatterns=false", "index.sparse=false",
		"core.splitIndex=false", "core.untrackedCache=false",
		"core.ignoreStat=false", "core.trustctime=true", "core.checkStat=default", "submodule.recurse=false",
	}
	// The user's core.fileMode is about the checkout's file system.
	// This one keeps modes if it kept the one that pawl set.
	if info, err := os.Stat(filepath.Dir(v.dir)); err == nil && info.Mode().Perm() == 0o700 {
		settings = append(settings, "core.fileMode=true")
	}
	return settings
}

// makePrivate gives a file that was written by the umask the mode of the rest of pawl's state.
func makePrivate(name string) {
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && info.Mode().Perm() != 0o600 {
		_ = os.Chmod(name, 0o600) // its folder is private already
	}
}

// startOver drops the index and opens up the folder, after git has failed on one of them.
func (v view) startOver() error {
	allowOwnerAll(v.dir)
	return v.dropIndex()
}

func (v view) dropIndex() error {
	if err := os.RemoveAll(v.index + ".lock"); err != nil {
		return err
	}
	return os.RemoveAll(v.index)
}
