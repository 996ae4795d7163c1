package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

type files = map[string]string

func TestMain(m *testing.M) {
	proc.Init()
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

func (f fixture) sh(w *Workspace, script string) string {
	f.t.Helper()
	output, ok, err := w.run(f.t.Context(), proc.Command{Args: []string{"sh", "-ec", script}})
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

func (f fixture) cycle(at gitid.Rev, edit string, checked bool) gitid.Rev {
	ctx, w := f.t.Context(), f.get(at)
	defer w.Release()
	w.Host(nil)
	must.Do(os.WriteFile(filepath.Join(w.Dir, "d0/f0"), []byte(edit), 0o644))
	next := must.Get(f.repo.Commit(must.Get(w.Snapshot(ctx)), edit, at.Commit))
	must.Do(w.Adopt(ctx, next))
	if checked {
		w.Host(nil)
	}
	return next
}

func BenchmarkCycle(b *testing.B) {
	for _, size := range []int{3, 20_000} {
		user, content := gitrepo.New(b), files{}
		for i := range size {
			content[fmt.Sprintf("d%d/f%d", i/100, i)] = fmt.Sprint(i)
		}
		at := user.Commit(content)
		pool := newPool(b, user, Options{Setup: "auto"})
		at = pool.cycle(at, "new", false)
		time.Sleep(time.Second) // git rereads the files written in the same second as its index
		at = pool.cycle(at, "warm", false)
		for _, checked := range []bool{false, true} {
			b.Run(fmt.Sprintf("files=%d/checked=%t", size, checked), func(b *testing.B) {
				before := cpuTime()
				for b.Loop() {
					at = pool.cycle(at, string(at.Commit), checked)
				}
				b.ReportMetric((cpuTime()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}

// cpuTime counts this process and its ended children.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must.Do(syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
