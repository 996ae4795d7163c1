package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

func TestPoolsShareSlotsAndReuseWorkspaces(t *testing.T) {
	user, opts := gitrepo.New(t), Options{Root: t.TempDir()}
	one, two := user.Commit(files{".gitignore": "warm"}), user.Commit(files{"a": "a"})
	first, second := newPool(t, user, opts), newPool(t, user, opts)
	a, b, c := first.get(one), first.get(two), second.get(one)
	must.Equal(t, first.sh(a, "touch warm stray; echo $PAWL_SLOT")+first.sh(b, "echo $PAWL_SLOT")+second.sh(c, "echo $PAWL_SLOT"), "123")
	a.Release()
	b.Release()
	must.Equal(t, first.get(one).Slot, a.Slot)
	first.Close()
	inherited := second.get(two)
	must.Equal(t, inherited.Slot, a.Slot)
	must.Equal(t, second.sh(inherited, "ls"), "a")

	_, err := NewPool(first.repo, Options{Root: user.Dir + "/inside"})
	must.Equal(t, err != nil, true)
	_, err = NewPool(first.repo, Options{Root: opts.Root, Copy: []string{"../outside"}})
	must.Equal(t, err != nil, true)
}

func TestPrepare(t *testing.T) {
	user, log := gitrepo.New(t), gitrepo.At(t, t.TempDir())
	at := user.Commit(nil)
	pool := newPool(t, user, Options{Setup: "printf $PAWL_SLOT >>" + log.Dir + "/log"})
	pool.Prepare(at, 2, 1)
	pool.isClean(pool.get(at), at)
	pool.background.Wait()
	pool.get(at)
	must.Equal(t, pool.forChecks(at).Slot, 3)
	must.Equal(t, len(log.Read("log")), 3)
}

func TestConcurrentTasks(t *testing.T) {
	user := gitrepo.New(t)
	base := user.Commit(files{"d0/f0": ""})
	pool := newPool(t, user, Options{})
	pool.Prepare(base, 4, 1)
	var tasks sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		tasks.Go(func() {
			first := pool.cycle(base, name)
			must.Equal(t, pool.changes(base.Tree, pool.cycle(first, name+name).Tree), files{"d0/f0": name + name})
		})
	}
	tasks.Wait()
}

func TestCopyAndSetup(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{".gitignore": ".env\nvendor\n", "uv.lock": "1"})
	user.Write(files{"config/.env": "secret", "local [1].txt": "local"})
	pool := newPool(t, user, Options{Confine: true, Copy: []string{"**/.env", "local*"},
		Setup: "mkdir -p vendor deps gen; printf x >>vendor/runs; echo changed >uv.lock; touch gen/made; cd deps; touch $(seq 200)"})
	w := pool.get(at)
	pool.isClean(w, at)
	must.Equal(t, pool.sh(w, "cat config/.env local* vendor/runs uv.lock; echo '!.env' >.gitignore; touch deps/more gen/mine config/mine"), "secretlocalx1")
	must.Equal(t, pool.edits(w), files{".gitignore": "!.env", "gen/mine": "", "config/mine": ""})
	must.Do(w.Checkout(t.Context(), user.Commit(files{"other": ""})))
	must.Equal(t, pool.sh(w, "cat vendor/runs config/.env deps/1"), "xsecret")
	must.Do(w.Checkout(t.Context(), user.Commit(files{"uv.lock": "2"})))
	must.Equal(t, pool.sh(w, "cat vendor/runs"), "xx")
}

func TestFailingSetup(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(nil)
	for command, output := range map[string]string{"echo broken; false": "broken", "sleep 60": "timed out"} {
		opts := Options{Setup: command}
		if output == "timed out" {
			opts.SetupTimeout = 50 * time.Millisecond
		}
		_, err := newPool(t, user, opts).Acquire(t.Context(), at)
		if failure, ok := errors.AsType[*SetupError](err); !ok || failure.Command != command || !strings.Contains(failure.Output, output) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestDetectSetup(t *testing.T) {
	for names, want := range map[string]string{
		"go.sum": "", "package-lock.json uv.lock": "npm ci && uv sync --frozen", "bun.lock": "bun install --frozen-lockfile",
		"pnpm-lock.yaml": "pnpm install --frozen-lockfile", "yarn.lock": "yarn install --frozen-lockfile", "yarn.lock .yarnrc.yml": "yarn install --immutable",
	} {
		fsys := fstest.MapFS{}
		for name := range strings.FieldsSeq(names) {
			fsys[name] = &fstest.MapFile{}
		}
		must.Equal(t, DetectSetup(fsys), want)
	}
}

func TestDetectedSetupIsAnnouncedOnce(t *testing.T) {
	user, tools := gitrepo.New(t), gitrepo.At(t, t.TempDir())
	at := user.Commit(files{"package-lock.json": "{}"})
	tools.Write(files{"npm": "#!/bin/sh\necho $1 >installed"})
	t.Setenv("PATH", tools.Dir+":"+os.Getenv("PATH"))
	var told []string
	pool := newPool(t, user, Options{Setup: "auto", Notify: func(message string) { told = append(told, message) }})
	pool.get(at)
	must.Equal(t, pool.sh(pool.get(at), "cat installed"), "ci")
	must.Equal(t, told, []string{"setting up workspaces with: npm ci"})
}

func TestSalvage(t *testing.T) {
	user, opts := gitrepo.New(t), Options{Root: t.TempDir()}
	at := user.Commit(files{"a": "a"})
	dying, next := newPool(t, user, opts), newPool(t, user, opts)
	edited, lost, saved := dying.get(at), dying.get(at), dying.get(at)
	must.Do(errors.Join(edited.Hold("refs/pawl/edited"), lost.Hold("refs/pawl/lost"), saved.Hold("refs/pawl/saved"), saved.Saved()))
	dying.sh(edited, "echo 1 >a")
	must.Do(errors.Join(os.RemoveAll(lost.state.Home), os.WriteFile(edited.record("index.lock"), nil, 0o600)))
	must.Equal(t, must.Get(next.Salvage(t.Context())), nil)
	dying.Close()
	must.Equal(t, next.get(at).Slot, saved.Slot)

	found := must.Get(next.Salvage(t.Context()))
	must.Equal(t, found, []Salvaged{{Ref: "refs/pawl/edited", Rev: found[0].Rev}, {Ref: "refs/pawl/lost", Lost: true}})
	must.Equal(t, next.changes(at.Tree, found[0].Rev.Tree), files{"a": "1"})
	must.Equal(t, user.Git("rev-parse", "refs/pawl/edited^"), string(at.Commit))
	must.Equal(t, must.Get(next.Salvage(t.Context())), nil)
	next.isClean(next.get(at), at)
	next.isClean(next.get(at), at)
}

func TestCleanSavesFirst(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{"a": "a"})
	pool := newPool(t, user, Options{})
	untouched, edited, held, busy := pool.get(at), pool.get(at), pool.get(at), pool.get(at)
	commit := pool.sh(edited, "git checkout -q --detach; echo 1 >a; git commit -qam mine; echo 2 >new; git rev-parse HEAD")
	pool.sh(held, "echo 3 >a")
	must.Do(held.Hold("refs/pawl/held"))
	for _, w := range []*Workspace{untouched, edited, held} {
		w.Release()
	}
	user.Git("update-ref", "refs/pawl/saved", "HEAD") // in the way of refs/pawl/saved/*
	removed, _, err := pool.Clean(t.Context())
	must.Equal(t, err != nil && removed == 0 && !untouched.gone() && !edited.gone(), true)
	must.Equal(t, user.Git("show", "refs/pawl/held:a"), "3")

	user.Git("update-ref", "-d", "refs/pawl/saved")
	removed, saved, err := pool.Clean(t.Context())
	must.Do(err)
	must.Equal(t, removed, 3)
	must.Equal(t, edited.gone() && !busy.gone(), true)
	must.Equal(t, pool.changes(at.Tree, saved[0].Rev.Tree), files{"a": "1", "new": "2"})
	must.Equal(t, user.Git("rev-parse", string(saved[0].Ref)+"^2"), commit)
	user.Git("fsck", "--strict")
}

func TestHooks(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	parent, staged := user.Commit(files{".gitignore": ".husky"}), user.Commit(files{"a": "ugly"})
	must.Equal(t, must.Get(newPool(t, user, Options{}).HasHooks(ctx)), false)
	user.Git("config", "core.hooksPath", ".husky/_")
	user.Write(files{
		".husky/_/pre-commit":         "#!/bin/sh\ngit diff --cached --name-only >added; git add added; echo pretty >a; touch litter",
		".husky/_/prepare-commit-msg": "#!/bin/sh\necho \"Source: $2\" >>\"$1\"",
		".husky/_/commit-msg":         "#!/bin/sh\ngrep -q ^feat \"$1\" || { echo unconventional; exit 1; }",
	})
	pool := newPool(t, user, Options{Confine: true})
	must.Equal(t, must.Get(pool.HasHooks(ctx)), true)
	w := pool.get(parent)
	_, _, err := w.RunHooks(ctx, parent, staged.Tree, "stuff", time.Minute)
	rejection, _ := errors.AsType[*HookError](err)
	must.Equal(t, rejection, &HookError{Hook: "commit-msg", Output: "unconventional\n"})
	tree, message, err := w.RunHooks(ctx, parent, staged.Tree, "feat: a", time.Minute)
	must.Do(err)
	must.Equal(t, message, "feat: a\nSource: message")
	must.Equal(t, pool.changes(staged.Tree, tree), files{"a": "pretty", "added": "a"})
	must.Do(w.Checkout(ctx, staged))
	pool.isClean(w, staged)
}

func TestHooksThatAreSetInConfig(t *testing.T) {
	user := gitrepo.New(t)
	first, second := user.Commit(files{"a": "1"}), user.Commit(files{"a": "2"})
	user.Write(files{".git/config": user.Read(".git/config") + `
[hook "format"]
	event = pre-commit
	event = pre-push
	command = echo formatted >>a
[hook "off"]
	event = pre-commit
	command = false
	enabled = false
[hook "unconfined"]
	event = post-index-change
	event = reference-transaction
	event = post-checkout
	command = touch ` + user.Dir + `/ran
`})
	pool := newPool(t, user, Options{Confine: true})
	if _, err := pool.repo.Run(t.Context(), "hook", "list", "pre-commit"); err != nil {
		t.Skip("this git has no hooks in config")
	}
	tree, _, err := pool.get(first).RunHooks(t.Context(), first, second.Tree, "Message", time.Minute)
	must.Do(err)
	must.Equal(t, pool.changes(second.Tree, tree), files{"a": "2formatted"})
	must.Equal(t, must.Get(filepath.Glob(user.Dir+"/ran*")), nil)
}
