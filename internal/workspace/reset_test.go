package workspace

import (
	"strings"
	"testing"

	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

const listFiles = "find . $TMPDIR -name .git -prune -o -type f ! -name .gitignore -print | sort"

func TestAWorkspaceKeepsItsKindAcrossProcesses(t *testing.T) {
	user, opts := gitrepo.New(t), Options{Root: t.TempDir()}
	at, first := user.Commit(nil), newPool(t, user, opts)
	first.get(at).Release()
	must.Equal(t, first.forChecks(at).Slot, 2)
	first.Close()
	second := newPool(t, user, opts)
	second.forChecks(at).Release()
	must.Equal(t, []int{second.get(at).Slot, second.get(at).Slot, second.forChecks(at).Slot}, []int{1, 3, 2})
}

func TestOnlyCachesPassFromOneTaskToAnother(t *testing.T) {
	user := gitrepo.New(t)
	at, pool := user.Commit(files{".gitignore": "out\n"}), newPool(t, user, Options{})
	w := pool.forTask("one", at)
	pool.sh(w, "mkdir -p out/cache; touch out/left out/cache/CACHEDIR.TAG")
	w.Release()
	must.Equal(t, pool.sh(pool.forTask("one", at), listFiles), "./out/cache/CACHEDIR.TAG\n./out/left")
	w.Release()
	must.Equal(t, pool.sh(pool.forTask("two", at), listFiles), "./out/cache/CACHEDIR.TAG")
}

func TestResetLeavesWhatSetupLeft(t *testing.T) {
	user, log := gitrepo.New(t), gitrepo.At(t, t.TempDir())
	at := user.Commit(files{".gitignore": "node_modules\ntarget\n*.log\n"})
	const installed = "./web/node_modules/a/i.js"
	pool := newPool(t, user, Options{
		Setup: "printf x >>" + log.Dir + "/runs; mkdir -p web/node_modules/a; echo 1 >" + installed,
	})
	w := pool.forChecks(at)
	for _, c := range []struct {
		script     string
		keep       Keep
		want, runs string
	}{
		{"mkdir target; touch target/CACHEDIR.TAG web/a.log $TMPDIR/f", KeepCaches, "./target/CACHEDIR.TAG " + installed, "x"},
		{"mkdir web/node_modules/.cache; touch web/node_modules/.cache/f", KeepNothing, installed, "x"},
		{"echo 22 >" + installed, KeepNothing, installed, "xx"},
		{"rm -r web", KeepNothing, installed, "xxx"},
		{
			"cd web/node_modules; mkdir __pycache__; touch __pycache__/a.pyc", KeepNothing,
			"./web/node_modules/__pycache__/a.pyc " + installed, "xxx",
		},
	} {
		pool.sh(w, c.script)
		must.Do(w.Reset(t.Context(), c.keep))
		must.Equal(t, strings.Fields(pool.sh(w, listFiles)), strings.Fields(c.want))
		must.Equal(t, pool.sh(w, "cat "+installed)+log.Read("runs"), "1"+c.runs)
	}
}

func TestWhatSetupBuiltIsNeverStale(t *testing.T) {
	for setup, output := range map[string]string{
		"mkdir -p dist; cp src/* dist":                                 "dist",
		": generate; mkdir -p node_modules; cat src/* >node_modules/c": "node_modules",
	} {
		user := gitrepo.New(t)
		first := user.Commit(files{".gitignore": "dist\nnode_modules\n", "src/a": "old"})
		user.Git("rm", "-q", "src/a")
		second := user.Commit(files{"src/b": "new"})
		pool := newPool(t, user, Options{Setup: setup})
		w := pool.forChecks(first)
		must.Do(w.Checkout(t.Context(), second))
		must.Equal(t, pool.sh(w, "cat "+output+"/*"), "new")
		w.Release()
		must.Equal(t, pool.sh(pool.forChecks(first), "cat "+output+"/*"), "old")
	}
}
