package git

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"pawl/internal/gitid"
	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

func TestDiffAndPutAgreeWithGit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		ctx, user := t.Context(), gitrepo.New(t, "--object-format="+format)
		repo, random := open(t, user.Dir), rand.New(rand.NewPCG(1, 2))
		previous := user.Commit(nil).Tree
		for range 10 {
			user.Git("rm", "-rq", "--ignore-unmatch", ".")
			next := files{}
			for _, name := range []string{"a", "a.b", "a-", "a0", "é \n", `"\*`} {
				if suffix := []string{"", "/x", "/x/y", "skip"}[random.IntN(4)]; suffix != "skip" {
					next[name+suffix] = []string{"1", "2", "#!"}[random.IntN(3)]
				}
			}
			tree := user.Commit(next).Tree
			entries, names := map[string]Entry{}, ""
			for _, change := range must.Get(repo.Diff(ctx, previous, tree)) {
				entries[change.Path], names = change.New, names+change.Path+"\x00"
			}
			must.Equal(t, len(names), len(user.Git("diff-tree", "-r", "-z", "--name-only", string(previous), string(tree))))
			must.Equal(t, must.Get(repo.Put(ctx, previous, entries)), tree)
			previous = tree
		}
	}
}

func TestPutStartsFromNothingAndEndsInNothing(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		ctx, user := t.Context(), gitrepo.New(t, "--object-format="+format)
		empty, repo := user.Commit(nil).Tree, open(t, user.Dir)
		user.Git("config", "core.ignoreCase", "true")
		must.Equal(t, must.Get(repo.Put(ctx, "", nil)), empty)
		tree := must.Get(repo.WriteFiles(ctx, "", map[string][]byte{"a/b": {}, "A/b": {}}))
		must.Equal(t, user.Git("ls-tree", "-r", "--name-only", string(tree)), "A/b\na/b")
		must.Equal(t, must.Get(repo.Put(ctx, tree, map[string]Entry{"a/b": {}, "A": {}})), empty)
		must.Equal(t, must.Get(repo.Refs(ctx, "refs/pawl/")), map[gitid.Ref]gitid.Commit{})
	}
}

func TestStoredObjectsAreSoundAndAsOpenAsGitsOwn(t *testing.T) {
	for _, option := range []string{"--object-format=sha256", "--shared=group", "--shared=0600"} {
		user := gitrepo.New(t, option)
		base, repo := user.Commit(nil), open(t, user.Dir)
		tree := must.Get(repo.WriteFiles(t.Context(), base.Tree, map[string][]byte{"a/b": []byte("b"), "empty": {}}))
		made := must.Get(repo.Commit(tree, "Made", base.Commit))
		must.Do(repo.SetRef(t.Context(), "refs/pawl/made", made.Commit))
		must.Equal(t, user.Git("fsck", "--strict", "--no-progress", "--no-dangling"), "")
		modes := func(id gitid.Commit) []os.FileMode {
			folder := user.Dir + "/.git/objects/" + string(id[:2])
			return []os.FileMode{must.Get(os.Stat(folder)).Mode(), must.Get(os.Stat(folder + "/" + string(id[2:]))).Mode()}
		}
		must.Equal(t, modes(made.Commit), modes(base.Commit))
	}
}

func TestWriteFiles(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	base := user.Commit(files{"run": "#!old", "dir/only": "x"}).Tree
	repo := open(t, user.Dir)
	tree := must.Get(repo.WriteFiles(ctx, base, map[string][]byte{"run": []byte("#!new"), "dir/only": nil, "new/empty": {}}))
	user.Git("rm", "dir/only")
	must.Equal(t, tree, user.Commit(files{"run": "#!new", "new/empty": ""}).Tree)
	sum, size, err := repo.HashBlob(ctx, must.Get(repo.Lookup(ctx, tree, "run")).ID)
	must.Do(err)
	must.Equal(t, fmt.Sprint(sum, size), fmt.Sprintf("%x5", sha256.Sum256([]byte("#!new"))))
	for _, name := range []string{"../x", "/x", "a//b", ".GIT/config", ""} {
		if _, err := repo.WriteFiles(ctx, base, map[string][]byte{name: {}}); err == nil {
			t.Errorf("stored %q", name)
		}
	}
}

func TestMerge(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	base := user.Commit(files{"d/a": "1\n2\n3\n4\n5\n", "d/b": "b"}).Tree
	repo := open(t, user.Dir)
	with := func(tree gitid.Tree, name, text string) gitid.Tree {
		return must.Get(repo.WriteFiles(ctx, tree, map[string][]byte{name: []byte(text)}))
	}
	merge := func(ours, theirs gitid.Tree, wantConflicts int) gitid.Tree {
		tree, conflicts, err := repo.Merge(ctx, base, ours, theirs)
		must.Do(err)
		must.Equal(t, len(conflicts), wantConflicts)
		return tree
	}
	ours := with(base, "d/a", "one\n2\n3\n4\n5\n")
	must.Equal(t, merge(ours, with(base, "d/b", "B"), 0), with(ours, "d/b", "B"))
	must.Equal(t, merge(ours, with(base, "d/a", "1\n2\n3\n4\nfive\n"), 0), with(base, "d/a", "one\n2\n3\n4\nfive\n"))
	marked := merge(ours, with(base, "d/a", "uno\n2\n3\n4\n5\n"), 1)
	must.Equal(t, strings.HasPrefix(string(must.Get(fs.ReadFile(repo.FS(ctx, marked), "d/a"))), "<<<<<<<"), true)
	merge(with(base, "x", "file"), with(base, "x/y", "folder"), 1)
}

func TestPatch(t *testing.T) {
	ctx, user := t.Context(), gitrepo.New(t)
	from := user.Commit(files{".gitattributes": "* diff=odd"}).Tree
	to := user.Commit(files{"a": strings.Repeat("line\n", 100)}).Tree
	user.Git("config", "diff.odd.textconv", "false")
	user.Git("config", "diff.external", "false")
	repo := open(t, user.Dir)
	var whole strings.Builder
	must.Equal(t, repo.WritePatch(ctx, &whole, from, to), nil)
	must.Equal(t, strings.Count(whole.String(), "+line\n"), 100)
	must.Equal(t, must.Get(repo.FilePatches(ctx, from, to))[0].Text, whole.String())
}

func planFiles(folders, each int) files {
	plan := files{}
	for i := range folders * each {
		plan[fmt.Sprintf("plan/%d/%d.md", i/each, i)] = fmt.Sprint("task ", i)
	}
	return plan
}

func TestFS(t *testing.T) {
	user, plan := gitrepo.New(t), planFiles(6, 3)
	plan["plan/0/large.md"], plan["empty"] = strings.Repeat("x", 100_000), ""
	tree := user.Commit(plan).Tree
	repo := open(t, user.Dir)
	fsys := repo.FS(t.Context(), tree)
	must.Equal(t, must.Get(fs.Stat(fsys, "plan/0/large.md")).Size(), 100_000)
	for name, text := range plan {
		must.Equal(t, string(must.Get(fs.ReadFile(repo.FS(t.Context(), tree), name))), text)
		must.Equal(t, string(must.Get(fs.ReadFile(fsys, name))), text)
	}
	must.Do(fstest.TestFS(repo.FS(t.Context(), tree), "plan/5/17.md", "empty"))
	_, err := fs.Stat(fsys, "empty/below")
	failsWith(t, err, fs.ErrNotExist)
}

func readAll(fsys fs.FS, top string) error {
	return fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			_, err = fs.ReadFile(fsys, name)
		}
		return err
	})
}

func TestReadingAPlanStartsNoProcessForEachFolder(t *testing.T) {
	user := gitrepo.New(t)
	tree := user.Commit(planFiles(20, 2)).Tree
	repo, started := open(t, user.Dir), gitrepo.CountProcesses(t)
	must.Do(readAll(repo.FS(t.Context(), tree), "plan"))
	must.Equal(t, started(), []string{"ls-tree", "ls-tree", "cat-file"})
}

func TestAListingIsAskedForOnce(t *testing.T) {
	user := gitrepo.New(t)
	first := user.Commit(map[string]string{"a/one": "1"}).Tree
	second := user.Commit(map[string]string{"a/two": "2"}).Tree
	repo := open(t, user.Dir)
	started := gitrepo.CountProcesses(t)
	anything := func(string, Mode) bool { return true }
	for range 2 {
		must.Equal(t, len(must.Get(repo.Find(t.Context(), first, anything))), 2)
		must.Equal(t, len(must.Get(repo.Find(t.Context(), second, anything))), 3)
		must.Equal(t, must.Get(repo.Lookup(t.Context(), first, "a/one")).Mode, ModeFile)
		must.Equal(t, must.Get(repo.Lookup(t.Context(), first, "a/two")), Entry{})
	}
	must.Equal(t, started(), []string{"ls-tree", "ls-tree", "ls-tree", "ls-tree"})
}

func BenchmarkReadTenThousandFiles(b *testing.B) {
	user := gitrepo.New(b)
	tree := user.Commit(planFiles(1000, 10)).Tree
	read := func(b *testing.B) {
		for b.Loop() {
			repo := open(b, user.Dir)
			must.Do(readAll(repo.FS(b.Context(), tree), "plan"))
			repo.Close()
		}
	}
	b.Run("loose", read)
	user.Git("gc")
	b.Run("packed", read)
}
