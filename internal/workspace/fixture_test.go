package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

type files = map[string]string

func TestMain(m *testing.M) {
	proc.Init()
	Init()
	os.Exit(m.Run())
}

type fixture struct {
	*Pool
	t testing.TB
}

func newPool(t testing.TB, user *gitrepo.Repo, opts Options) fixture {
	repo := must.Get(git.Open(t.Context(), user.Dir))
	t.Cleanup(repo.Close)
	if opts.Root == "" {
		opts.Root = t.TempDir()
	}
	opts.Writable = []string{os.DevNull}
	opts.Env, opts.Supervisor = os.Environ(), proc.NewSupervisor(filepath.Join(t.TempDir(), "lock"))
	t.Cleanup(func() { must.Do(opts.Supervisor.Close()) })
	pool := must.Get(NewPool(repo, opts))
	t.Cleanup(pool.Close)
	return fixture{pool, t}
}

func (f fixture) get(at gitid.Rev) *Workspace { return must.Get(f.Acquire(f.t.Context(), at)) }

func (f fixture) forTask(task string, at gitid.Rev) *Workspace {
	return must.Get(f.AcquireForTask(f.t.Context(), task, at))
}

func (f fixture) forChecks(at gitid.Rev) *Workspace {
	return must.Get(f.AcquireForChecks(f.t.Context(), at))
}

func (f fixture) sh(w *Workspace, script string) string {
	f.t.Helper()
	output, ok, err := w.run(f.t.Context(), w.Host(nil), proc.Command{Args: []string{"sh", "-ec", script}})
	if err != nil || !ok {
		f.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(output)
}

// changes maps each changed path to its new content, or "deleted".
func (f fixture) changes(from, to gitid.Tree) files {
	changed := files{}
	for _, change := range must.Get(f.repo.Diff(f.t.Context(), from, to)) {
		changed[change.Path] = "deleted"
		if !change.New.IsZero() {
			changed[change.Path] = strings.TrimSpace(string(must.Get(fs.ReadFile(f.repo.FS(f.t.Context(), to), change.Path))))
		}
	}
	return changed
}

func (f fixture) edits(w *Workspace) files {
	return f.changes(w.at.Tree, must.Get(w.Snapshot(f.t.Context())))
}

// isClean looks at a workspace as an agent would.
func (f fixture) isClean(w *Workspace, at gitid.Rev) {
	f.t.Helper()
	must.Equal(f.t, f.sh(w, "git status --porcelain --branch; git stash list; git remote; git log --format=%H | sed -n 1p; git config user.name"),
		"## work\n"+string(at.Commit)+"\nTest User")
}

func (f fixture) cycle(at gitid.Rev, edit string) gitid.Rev {
	ctx, w := f.t.Context(), f.get(at)
	defer w.Release()
	must.Do(os.WriteFile(filepath.Join(w.Dir, "d0/f0"), []byte(edit), 0o644))
	next := must.Get(f.repo.Commit(must.Get(w.Snapshot(ctx)), edit, at.Commit))
	must.Do(w.Adopt(ctx, next))
	return next
}
