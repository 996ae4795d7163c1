package workspace

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/proc"
	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

func TestWhateverAnAgentDoesIsCapturedAndThenUndone(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{"a": "a", "src/b": "b", ".gitignore": "warm"})
	user.Write(files{".git/hooks/post-index-change": "#!/bin/sh\ntouch " + user.Dir + "/hooked"})
	usersState := func() string { return user.Read(".git/index") + user.Read(".git/config") + user.Git("stash", "list") }
	before, pool := usersState(), newPool(t, user, Options{Confine: true})
	const nestedCommit = "git add .; git -c user.name=n -c user.email=n@example.com commit -qm n"
	for script, want := range map[string]files{
		"git checkout -q --detach; echo 1 >a; git commit -qam x; echo 2 >new":            {"a": "1", "new": "2"},
		"echo 1 >a; git stash -q; git config user.name x; git remote add origin nowhere": {},
		"echo 1 >a; git commit -qam x; git rebase -x false HEAD~ || true":                {"a": "1"},
		"rm -rf .git src": {"src/b": "deleted"},
		"rm -rf .git; echo 'gitdir: /nowhere' >.git":                                                         {},
		"git update-index --assume-unchanged a; echo 1 >a; touch .git/index.lock":                            {"a": "1"},
		"git init -q n; echo 1 >n/f; git init -q n/m; echo 2 >n/m/f":                                         {"n/f": "1", "n/m/f": "2"},
		"git init -q n; cd n; echo 1 >f; " + nestedCommit:                                                    {"n/f": "1"},
		"rm a; git init -q a; cd a; echo 1 >f; " + nestedCommit:                                              {"a": "deleted", "a/f": "1"},
		"cd src; git init -q; echo 1 >f":                                                                     {"src/f": "1"},
		"mkdir ro; echo 1 >ro/f; echo 2 >src/b; chmod 500 src; chmod 0 ro":                                   {"ro/f": "1", "src/b": "2"},
		"echo hidden >src/.gitignore; touch src/hidden; mkdir empty":                                         {"src/.gitignore": "hidden"},
		"rm -r src; ln -s " + user.Dir + " src; echo 'exit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/*": {"src": user.Dir, "src/b": "deleted"},
	} {
		for _, snapshot := range []bool{true, false} {
			w := pool.forTask("one", at)
			pool.sh(w, "touch warm $TMPDIR/left; "+script)
			if snapshot {
				must.Equal(t, pool.edits(w), want)
			}
			w.Release()
			w = pool.forTask("one", at)
			pool.isClean(w, at)
			must.Equal(t, strings.Fields(pool.sh(w, "ls -A . src; ls $TMPDIR; ls .git/hooks; cat a src/b; touch src/b")),
				[]string{".:", ".git", ".gitignore", "a", "src", "warm", "src:", "b", "ab"})
			w.Release()
			if t.Failed() {
				t.Fatalf("after %s (snapshot: %t)", script, snapshot)
			}
		}
	}
	must.Equal(t, usersState(), before)
	must.Equal(t, user.Git("status", "--porcelain", "--ignored"), "")
}

func TestNewAttributesApplyToTheFilesThatComeWithThem(t *testing.T) {
	user := gitrepo.New(t)
	before := user.Commit(files{"sub/.gitattributes": "", "sub/!first.txt": "1\n"})
	after := user.Commit(files{"sub/.gitattributes": "*.txt eol=crlf\n", "sub/!first.txt": "2\n"})
	w := newPool(t, user, Options{}).get(before)
	must.Do(w.Checkout(t.Context(), after))
	must.Equal(t, gitrepo.At(t, w.Dir).Read("sub/!first.txt"), "2\r\n")
}

func TestAnEditThatKeepsSizeAndTimeIsUndone(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{"src/a": "a"})
	pool := newPool(t, user, Options{})
	w := pool.get(at)
	pool.sh(w, "cp -p src/a $TMPDIR/a; printf b 1<>src/a; touch -r $TMPDIR/a src/a")
	w.Release()
	must.Equal(t, pool.sh(pool.get(at), "cat src/a"), "a")
}

func TestALeftoverBelowAnUntrackedFolderIsRemoved(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{".gitignore": "*.o\n"})
	pool := newPool(t, user, Options{})
	for _, script := range []string{"mkdir -p a/b/c; touch a/b/c/warm.o", "touch a/b/c/stray"} {
		w := pool.forTask("one", at)
		pool.sh(w, script)
		w.Release()
	}
	must.Equal(t, strings.Fields(pool.sh(pool.forTask("one", at), "ls a/b/c")), []string{"warm.o"})
}

func TestEveryKindOfWriteIsUndoneInATreeOfManyFolders(t *testing.T) {
	user := gitrepo.New(t)
	tree := files{}
	for i := range 10 {
		tree[fmt.Sprintf("d%d/sub/f", i)] = "f"
	}
	at := user.Commit(tree)
	pool := newPool(t, user, Options{})
	w := pool.get(at)
	for _, script := range []string{
		"true", "printf g 1<>d7/sub/f", "true", "chmod +x d8/sub/f", "rm d9/sub/f", "mv d1 moved", "printf g >d1/sub/f",
		"mkdir -p d2/new/deep; touch d2/new/deep/f", "touch top", "ln -sf /etc d3/sub/f", "git checkout -qb other", "true",
	} {
		pool.sh(w, script)
		must.Do(w.Restore(t.Context()))
		pool.isClean(w, at)
		if must.Equal(t, pool.sh(w, "cat d1/sub/f d7/sub/f"), "ff"); t.Failed() {
			t.Fatal("after", script)
		}
	}
}

func TestAProcessThatOutlivesASnapshotKeepsTheWorkspaceDirty(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{"a": "a"})
	pool := newPool(t, user, Options{})
	w := pool.get(at)
	process := must.Get(w.Host(nil).Start(t.Context(), proc.Command{Args: []string{"sh", "-c", "until test -e $TMPDIR/go; do sleep 0.01; done; touch late"}}))
	must.Equal(t, pool.edits(w), files{})
	must.Do(os.WriteFile(w.Temp+"/go", nil, 0o600))
	process.Wait()
	must.Do(w.Checkout(t.Context(), at))
	pool.isClean(w, at)
}

func TestConfinement(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(nil)
	pool := newPool(t, user, Options{Confine: true})
	if err := pool.opts.Supervisor.ProbeSandbox(t.Context(), t.TempDir()); err != nil {
		t.Skip("no sandbox here: ", err)
	}
	w, other := pool.get(at), pool.get(at)
	writes := func(host proc.Host, dir string) bool {
		return must.Get(proc.Run(t.Context(), host, proc.Command{Args: []string{"mktemp", dir + "/XXXXXX"}})).OK()
	}
	for dir, want := range map[string]bool{w.Dir: true, w.Temp: true, other.Dir: false, user.Dir: false, w.record(""): false} {
		must.Equal(t, writes(w.Host(nil), dir), want)
		must.Equal(t, writes(w.ReadOnlyHost(nil), dir), dir == w.Temp)
	}
}

func TestGarbageCollectionDoesNoHarm(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{"d0/f0": ""})
	pool := newPool(t, user, Options{})
	at = pool.cycle(at, "on no branch")
	w := pool.get(at)
	pool.sh(w, "echo 1 >new")
	must.Equal(t, pool.edits(w), files{"new": "1"})
	user.Git("gc", "--prune=now")
	user.Git("clean", "-fdx")
	must.Equal(t, pool.edits(w), files{"new": "1"})
	must.Do(w.Checkout(t.Context(), at))
	pool.isClean(w, at)
	user.Git("fsck", "--strict")
}

func TestKindsOfRepository(t *testing.T) {
	content := files{"a.txt": "a\n", "deep/b.txt": "b\n"}
	roundTrip := func(t *testing.T, user *gitrepo.Repo, name, want string) (fixture, *Workspace) {
		pool := newPool(t, user, Options{Confine: true})
		_, at, err := pool.repo.Head(t.Context())
		must.Do(err)
		config := user.Read(".git/config")
		w := pool.get(at)
		must.Equal(t, gitrepo.At(t, w.Dir).Read(name), want)
		pool.isClean(w, at)
		pool.sh(w, "touch "+name+"; echo 1 >new; git add -A; git commit -qm new")
		must.Equal(t, pool.edits(w), files{"new": "1"})
		must.Equal(t, user.Read(".git/config"), config)
		return pool, w
	}
	t.Run("sha256", func(t *testing.T) {
		user := gitrepo.New(t, "--object-format=sha256")
		user.Commit(content)
		roundTrip(t, user, "a.txt", "a\n")
	})
	t.Run("sparse, split index and autocrlf", func(t *testing.T) {
		user := gitrepo.New(t)
		user.Commit(content)
		user.Git("config", "core.autocrlf", "true")
		user.Git("config", "core.splitIndex", "true")
		user.Git("sparse-checkout", "set", "other")
		pool, w := roundTrip(t, user, "a.txt", "a\r\n")
		must.Equal(t, pool.sh(w, "ls; rm a.txt"), "a.txt\nnew")
		w.indexed = false // as after a crash
		must.Equal(t, pool.edits(w), files{"new": "1", "a.txt": "deleted"})
		must.Do(os.WriteFile(w.record(indexFile), []byte("ruined"), 0o600))
		must.Equal(t, pool.edits(w), files{"new": "1"})
		pool.sh(w, "mkdir deep; echo edited >deep/b.txt")
		must.Equal(t, pool.edits(w)["deep/b.txt"], "edited")
		pool.sh(w, "echo again >deep/b.txt")
		must.Do(w.Restore(t.Context()))
		must.Equal(t, pool.sh(w, "ls"), "a.txt")
	})
	t.Run("sparse in a linked worktree only", func(t *testing.T) {
		main := gitrepo.New(t)
		at := main.Commit(content)
		linked := gitrepo.At(t, t.TempDir())
		main.Git("worktree", "add", "--detach", linked.Dir)
		linked.Git("sparse-checkout", "set", "--no-cone", "/deep/")
		pool := newPool(t, linked, Options{})
		w := pool.get(at)
		must.Equal(t, pool.sh(w, "ls; git status --porcelain"), "deep")
		must.Equal(t, pool.edits(w), files{})
	})
	t.Run("sparse with a package left out", func(t *testing.T) {
		user := gitrepo.New(t)
		at := user.Commit(files{"far/package.json": "{}", "far/package-lock.json": "{}", "near/a": ""})
		user.Git("sparse-checkout", "set", "near")
		var told []string
		pool := newPool(t, user, Options{Setup: "auto", Notify: func(message string) { told = append(told, message) }})
		must.Equal(t, len(must.Get(pool.get(at).recipeFor(t.Context(), at.Tree)).installs), 0)
		must.Equal(t, told, nil)
	})
	t.Run("shallow", func(t *testing.T) {
		origin := gitrepo.New(t)
		origin.Commit(nil)
		origin.Commit(content)
		user := gitrepo.At(t, t.TempDir())
		user.Git("clone", "--depth=1", "-c", "user.name=Test User", "-c", "user.email=user@example.com", "file://"+origin.Dir, ".")
		roundTrip(t, user, "a.txt", "a\n")
	})
	t.Run("submodules", func(t *testing.T) {
		inner, library, user := gitrepo.New(t), gitrepo.New(t), gitrepo.New(t)
		inner.Commit(content)
		library.Git("submodule", "add", inner.Dir, "inner")
		library.Commit(nil)
		user.Git("submodule", "add", "--name", "named", library.Dir, "vendor/lib")
		user.Git("submodule", "update", "--init", "--recursive")
		at := user.Commit(nil)
		pool, w := roundTrip(t, user, "vendor/lib/inner/a.txt", "a\n")
		user.Git("submodule", "deinit", "--all", "--force")
		for _, script := range []string{"echo 1 >vendor/lib/inner/a.txt", "rm -r vendor"} {
			pool.sh(w, script)
			must.Equal(t, pool.edits(w)["vendor/lib"], "")
			must.Do(w.Adopt(t.Context(), at))
			must.Equal(t, pool.sh(w, "cat vendor/lib/inner/a.txt"), "a")
		}
	})
	t.Run("lfs", func(t *testing.T) {
		if _, err := exec.LookPath("git-lfs"); err != nil && os.Getenv("PAWL_TEST_REQUIRE_TOOLS") != "1" {
			t.Skip("git-lfs is not installed")
		}
		user := gitrepo.New(t)
		user.Git("lfs", "install", "--local")
		user.Git("lfs", "track", "*.txt")
		user.Commit(content)
		pool, w := roundTrip(t, user, "a.txt", "a\n")
		pool.sh(w, "echo large >a.txt; git checkout -q a.txt; test $(cat a.txt) = a; echo large >a.txt")
		must.Equal(t, strings.HasPrefix(pool.edits(w)["a.txt"], "version https://git-lfs"), true)
		must.Equal(t, len(must.Get(filepath.Glob(user.Dir+"/.git/lfs/objects/*/*/*"))), 3)
		pool.sh(w, "seq 10000 >a.txt")
		large := must.Get(pool.repo.Commit(must.Get(w.Snapshot(t.Context())), "Large"))
		must.Equal(t, pool.sh(pool.forChecks(large), "tail -1 a.txt"), "10000")
	})
}
