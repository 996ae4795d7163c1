package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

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

func failsWith(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func open(t testing.TB, dir string) *Repo {
	repo := must.Get(Open(t.Context(), dir))
	t.Cleanup(repo.Close)
	return repo
}

func TestOpen(t *testing.T) {
	user := gitrepo.New(t)
	_, _, err := open(t, user.Dir).Head(t.Context())
	failsWith(t, err, ErrNoCommits)
	head := user.Commit(files{"a/b/c": "c"})
	elsewhere := must.Get(filepath.EvalSymlinks(t.TempDir()))
	user.Git("worktree", "add", "-b", "side", elsewhere+"/linked")
	user.Git("clone", "--bare", ".", elsewhere+"/bare")
	t.Setenv("GIT_DIR", elsewhere+"/bare")
	started := gitrepo.CountProcesses(t)
	for dir, want := range map[string][]string{
		user.Dir + "/a/b":     {user.Dir, user.Dir + "/.git", "a/b", "main"},
		elsewhere + "/linked": {elsewhere + "/linked", user.Dir + "/.git", "", "side"},
		elsewhere + "/bare":   {"", elsewhere + "/bare", "", "main"},
	} {
		repo := open(t, dir)
		must.Equal(t, started(), []string{"rev-parse"})
		branch, rev, err := repo.Head(t.Context())
		must.Do(err)
		must.Equal(t, []string{repo.Root, repo.Dir, repo.Prefix, string(branch)}, want)
		must.Equal(t, rev, head)
		started()
	}
	repo := open(t, user.Dir)
	for branch, want := range map[gitid.Branch]string{"main": user.Dir, "side": elsewhere + "/linked", "other": ""} {
		dir, ok := repo.CheckedOutAt(branch)
		must.Equal(t, dir, want)
		must.Equal(t, ok, want != "")
	}
	_, err = Open(t.Context(), elsewhere)
	failsWith(t, err, ErrNotRepository)
}

func TestABranchThatIsBeingRebasedCountsAsCheckedOut(t *testing.T) {
	user := gitrepo.New(t)
	user.Commit(files{"a": "1"})
	user.Commit(files{"a": "2"})
	linked := must.Get(filepath.EvalSymlinks(t.TempDir())) + "/linked"
	user.Git("worktree", "add", "-b", "side", linked)
	t.Setenv("GIT_SEQUENCE_EDITOR", "echo break >")
	user.Git("-C", linked, "rebase", "--interactive", "HEAD~")
	for branch, want := range map[gitid.Branch]string{"side": linked, "sid": ""} {
		dir, _ := open(t, user.Dir).CheckedOutAt(branch)
		must.Equal(t, dir, want)
	}
}

func TestVersions(t *testing.T) {
	must.Get(CheckVersion(t.Context()))
	for version, ok := range map[string]bool{"2.37.9": false, "2.38.0": true, "2.39.3 (Apple Git-146)": true, "3.0": true, "?": false} {
		must.Equal(t, supported(version) == nil, ok)
	}
}

func TestRefs(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	one, two := user.Commit(nil).Commit, user.Commit(nil).Commit
	user.Write(files{".git/hooks/reference-transaction": "#!/bin/sh\nexit 1"})
	repo := open(t, user.Dir)
	must.Do(repo.SwapRef(ctx, "refs/pawl/a", "", one))
	failsWith(t, repo.SwapRef(ctx, "refs/pawl/a", "", two), ErrRefMoved)
	failsWith(t, repo.SwapRef(ctx, "refs/pawl/a", two, one), ErrRefMoved)
	must.Do(repo.SwapRef(ctx, "refs/pawl/a", one, two))
	if !repo.reftable {
		user.Write(files{".git/refs/pawl/b.lock": "", ".git/refs/heads/main.lock": ""})
	}
	must.Do(repo.ClearLocks("refs/pawl/", "refs/heads/pawl/plan"))
	must.Equal(t, repo.ClearLocks("refs/heads/") != nil, true)
	if !repo.reftable {
		must.Do(os.Remove(user.Dir + "/.git/refs/heads/main.lock"))
	}
	must.Do(repo.SetRef(ctx, "refs/pawl/b", one))
	user.Git("-c", "core.hooksPath=/dev/null", "gc", "--prune=now")
	must.Equal(t, must.Get(repo.Refs(ctx, "refs/pawl/")), map[gitid.Ref]gitid.Commit{"refs/pawl/a": two, "refs/pawl/b": one})
	must.Do(repo.DeleteRefs(ctx, "refs/pawl/a", "refs/pawl/absent"))
	_, found, err := repo.Resolve(ctx, "refs/pawl/a")
	must.Do(err)
	must.Equal(t, found, false)
	must.Equal(t, must.Get(repo.IsAncestor(ctx, one, two)), true)
	must.Equal(t, must.Get(repo.IsAncestor(ctx, two, one)), false)
	if err := repo.SetRef(ctx, "refs/pawl/a b", one); err == nil || !strings.Contains(err.Error(), "invalid ref format") {
		t.Errorf("want git's own words, got %v", err)
	}
}

func TestChildrenRestartAndServeConcurrentCalls(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	head := user.Commit(files{"a": "a"})
	repo := open(t, user.Dir)
	must.Equal(t, must.Get(repo.Message(ctx, head.Commit)), "Change files")
	repo.reader.child.process.Stop()
	<-repo.reader.child.done
	var calls sync.WaitGroup
	for _, name := range []string{"1", "2", "3", "4"} {
		calls.Go(func() {
			rev := must.Get(repo.Commit(must.Get(repo.WriteFiles(ctx, head.Tree, map[string][]byte{name: []byte(name)})), name, head.Commit))
			must.Equal(t, must.Get(repo.Message(ctx, rev.Commit)), name)
			must.Equal(t, must.Get(repo.Parents(ctx, rev.Commit)), []gitid.Commit{head.Commit})
		})
	}
	calls.Wait()
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err := repo.Message(cancelled, head.Commit)
	failsWith(t, err, context.Canceled)
	_, err = repo.ReadBlob(ctx, gitid.Blob(strings.Repeat("1", 40)))
	failsWith(t, err, ErrMissingObject)
}

func TestCommitAsUser(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	head := user.Commit(nil)
	repo := open(t, user.Dir)
	show := func() string {
		return user.Git("cat-file", "commit", string(must.Get(repo.CommitAsUser(ctx, head.Tree, "m", head.Commit)).Commit))
	}
	must.Equal(t, strings.Contains(show(), "author Test User <user@example.com>"), true)

	user.Git("config", "commit.gpgsign", "true")
	user.Git("config", "gpg.program", user.Dir+"/signer")
	user.Write(files{"signer": "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature"})
	must.Do(repo.ProbeCommit(ctx, head))
	must.Equal(t, strings.Contains(show(), "gpgsig signature"), true)
	repo.signTimeout = 200 * time.Millisecond
	for _, signer := range []string{"exit 1", "sleep 60"} {
		user.Write(files{"signer": "#!/bin/sh\n" + signer})
		failsWith(t, repo.ProbeCommit(ctx, head), ErrSigning)
	}
	must.Equal(t, must.Get(repo.Commit(head.Tree, "m")), must.Get(repo.Commit(head.Tree, "m")))

	repo.signTimeout = defaultSignTimeout
	user.Git("config", "--unset", "user.email")
	user.Git("config", "user.useConfigOnly", "true")
	failsWith(t, repo.ProbeCommit(ctx, head), ErrNoIdentity)
}

func TestUsersCheckout(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	head := user.Commit(files{"a": "1", "b": "1", ".gitignore": "ignored"})
	user.Git("config", "merge.autostash", "true")
	repo := open(t, user.Dir)
	next := must.Get(repo.Commit(must.Get(repo.WriteFiles(ctx, head.Tree, map[string][]byte{"a": []byte("2"), "ignored": []byte("2")})), "next", head.Commit))
	index := user.Read(".git/index")
	user.Write(files{"a": "mine", "b": "1", "new/é x": ""})
	must.Equal(t, must.Get(repo.Dirty(ctx)), []string{"a", "new/é x"})
	must.Equal(t, user.Read(".git/index"), index)
	fastForward := func() error {
		_, err := repo.FastForward(ctx, next.Commit, Call{})
		return err
	}
	must.Equal(t, fastForward() != nil, true)
	user.Write(files{"a": "1", "ignored": "mine"})
	must.Equal(t, fastForward() != nil, true)
	must.Equal(t, user.Read("ignored"), "mine")
	must.Do(os.Remove(user.Dir + "/ignored"))
	must.Do(fastForward())
	must.Equal(t, user.Read("a"), "2")
}

func TestFullDisk(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("this system has no /dev/full")
	}
	must.Do(full.Close())
	user := gitrepo.New(t)
	user.Commit(files{"a": "a"})
	_, err = open(t, user.Dir).Run(t.Context(), "archive", "--output=/dev/full", "HEAD")
	failsWith(t, err, syscall.ENOSPC)
}

func TestRefNames(t *testing.T) {
	user := gitrepo.New(t)
	repo := open(t, user.Dir)
	must.Equal(t, RefPart("unit-1.2"), "unit-1.2")
	var seen []string
	for _, text := range []string{"", "a", "A", "a/b", "a-b", "a b", "a..b", "a.lock", ".a", "a.", "-a", "@", "a@{1}", "HEAD", "é", "a//b", "a\\b", RefPart("A"), strings.Repeat("x", 300)} {
		part := RefPart(text)
		if !ValidBranch(part) || len(part) > 64 || strings.Contains(part, "/") || slices.Contains(seen, strings.ToLower(part)) {
			t.Errorf("RefPart(%q) = %q", text, part)
		}
		seen = append(seen, strings.ToLower(part))
		if _, err := repo.Run(t.Context(), "check-ref-format", "--branch", text); ValidBranch(text) != (err == nil) && text != "@" {
			t.Errorf("ValidBranch(%q) disagrees with git: %v", text, err)
		}
	}
}
