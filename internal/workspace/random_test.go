package workspace

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pawl/internal/gitid"
	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

func manyFolders() files {
	tree := files{".gitignore": "*.o\nout/\n"}
	for i := range 4 {
		tree[fmt.Sprintf("d%d/f", i)], tree[fmt.Sprintf("d%d/sub/f", i)], tree[fmt.Sprintf("d%d/sub/deep/f", i)] = "1", "2", "3"
	}
	return tree
}

func TestAWriteThroughAHardLinkIsCapturedAndUndone(t *testing.T) {
	user := gitrepo.New(t)
	pool := newPool(t, user, Options{})
	w := pool.get(user.Commit(manyFolders()))
	pool.sh(w, "ln d1/f d2/link; echo newer >d2/link; rm d2/link")
	must.Do(w.Restore(t.Context()))
	must.Equal(t, pool.sh(w, "cat d1/f"), "1")
	pool.sh(w, "ln d1/f $TMPDIR/link; echo newer >$TMPDIR/link")
	must.Equal(t, pool.edits(w), files{"d1/f": "newer"})
}

// In these edits A and B stand for folders and N for a number. One that fails does no harm.
var edits = []string{
	"echo N >A/f", "echo N >A/f", "echo N >A/N", "rm A/f", "chmod +x A/f", "rm -r A", "mkdir -p A; echo N >A/f",
	"mv A B", "mv A/f B/N", "mv A $TMPDIR/N; cp -r $TMPDIR/N A", "mv A $TMPDIR/N; mv B A; mv $TMPDIR/N B",
	"rm -r A; echo N >A", "rm -r A; ln -s N A", "rm A/f; mkdir A/f; echo N >A/f/f", "mkdir -p A/empty",
	"mkdir -p A/cache; touch A/cache/N.o", "for d in */cache */*/cache; do echo N >$d/kept; done", "rm A/f; touch A/N.o",
	"echo '!*.o' >A/.gitignore", "echo cache >A/.gitignore", "rm A/.gitignore", "echo N >'A/[*] N'", "true",
	"mkdir -p A/out; echo N >A/out/N", "for d in */out */*/out; do echo N >$d/f; done", "echo '!out' >A/.gitignore",
}

// Checkouts and snapshots go by a kept index, so both are held against a git that has none.
func TestRandomEditsAreSeenAsGitSeesThem(t *testing.T) {
	seeds := uint64(3)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		ctx, user, random := t.Context(), gitrepo.New(t), rand.New(rand.NewPCG(seed, 1))
		history, pool := []gitid.Rev{user.Commit(manyFolders())}, newPool(t, user, Options{})
		w := pool.get(history[0])
		folder := func() string {
			return fmt.Sprintf("d%d%s", random.IntN(3), []string{"", "/sub", "/sub/deep"}[random.IntN(3)])
		}
		// The tree that the files make, by an index that knows nothing of them.
		const wholeLook = "export GIT_INDEX_FILE=$TMPDIR/index; git read-tree HEAD; git add -A; git write-tree"
		var story []string
		for round := range 25 {
			var script []string
			for i := range 1 + random.IntN(3) {
				words := strings.NewReplacer("$TMPDIR", "$TMPDIR", "A", folder(), "B", folder(), "N", fmt.Sprint(10*round+i))
				script = append(script, words.Replace(edits[random.IntN(len(edits))]))
			}
			story = append(story, strings.Join(script, "; "))
			want := pool.sh(w, "(set +e; "+story[len(story)-1]+"; true) 2>"+os.DevNull+"; "+wholeLook)
			if random.IntN(4) > 0 {
				tree := must.Get(w.Snapshot(ctx))
				must.Equal(t, string(tree), want)
				history, story = append(history, must.Get(pool.repo.Commit(tree, "edit"))), append(story, "(kept)")
				must.Do(w.Adopt(ctx, history[len(history)-1]))
			}
			if random.IntN(2) > 0 {
				story = append(story, "(moved)")
				must.Do(w.Checkout(ctx, history[random.IntN(len(history))]))
			}
			must.Do(w.Restore(ctx))
			must.Equal(t, pool.sh(w, "git --no-optional-locks status --porcelain; git clean -nd; "+wholeLook), string(w.at.Tree))
			if t.Failed() {
				t.Fatalf("seed %d, after:\n%s", seed, strings.Join(story, "\n"))
			}
		}
	}
}
