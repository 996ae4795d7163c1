package crash_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

var (
	wholeMatrix = flag.Bool("matrix", false, "strike at every write, not at a sample")
	randomKills = flag.Int("kills", 12, "how many random kills to make")
	seed        = flag.Uint64("seed", 1, "the seed of the sample and of the random kills")
)

// points picks which of a run's writes to strike at: all of them, or one from each of a few equal stretches.
func points(dice *rand.Rand, writes, sample int) (picked []int) {
	if *wholeMatrix {
		sample = writes
	}
	for i := range sample {
		from, to := i*writes/sample, (i+1)*writes/sample
		picked = append(picked, 1+from+dice.IntN(max(1, to-from)))
	}
	return picked
}

// tally logs how many blows fell. Tasks run side by side, so a run may end a few writes short of its point.
type tally struct{ runs, blows atomic.Int32 }

func newTally(t *testing.T, writes map[writeKind]int) *tally {
	count := &tally{}
	t.Cleanup(func() {
		t.Logf("%d blows fell in %d runs; the undisturbed run's writes: %v", count.blows.Load(), count.runs.Load(), writes)
		if count.runs.Load() > 3 && count.blows.Load() == 0 {
			t.Error("no run was disturbed")
		}
	})
	return count
}

func (count *tally) note(ended report) {
	if count.runs.Add(1); ended.Struck != "" {
		count.blows.Add(1)
	}
}

func TestAKillAtAnyWriteLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	want, writes := undisturbed(t)
	dice, count := rand.New(rand.NewPCG(*seed, 1)), newTally(t, writes)
	for _, kind := range writeKinds {
		for _, blow := range []blow{killBefore, killAfter} {
			for _, n := range points(dice, writes[kind], 2) {
				t.Run(fmt.Sprintf("%s-%s-%d", blow, kind, n), func(t *testing.T) {
					t.Parallel()
					tr := newTrial(t)
					ended := tr.drive(order{Kind: kind, N: n, Blow: blow})
					count.note(ended)
					tr.expect(want, tr.finish(), ended.Struck)
				})
			}
		}
	}
}

// A machine that dies during an append may keep only the start of it.
func TestAnAppendThatWasCutShortIsMadeAgain(t *testing.T) {
	t.Parallel()
	want, writes := undisturbed(t)
	dice, count := rand.New(rand.NewPCG(*seed, 2)), newTally(t, writes)
	// The first append holds several records, and a run needs them all.
	for _, n := range append([]int{1}, points(dice, writes[ledgerAppend], 2)...) {
		lost := dice.Float64()
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t)
			ended := tr.drive(order{Kind: ledgerAppend, N: n, Blow: killAfter})
			if count.note(ended); ended.Struck != "" {
				path := must.Get(harness.LatestRun(storeOf(tr.World))).Path()
				tr.check(os.Truncate(path, must.Get(os.Stat(path)).Size()-1-int64(lost*float64(ended.Appended))))
			}
			tr.expect(want, tr.finish(), ended.Struck)
		})
	}
}

// Each run is killed again and again, in its recovery too, until it gets through.
func TestRandomKillsLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	const killsPerBatch = 50
	want, writes := undisturbed(t)
	count := newTally(t, writes)
	for done := 0; done < *randomKills; done += killsPerBatch {
		t.Run(fmt.Sprint(done), func(t *testing.T) {
			t.Parallel()
			dice := rand.New(rand.NewPCG(*seed, uint64(3+done)))
			for left := min(killsPerBatch, *randomKills-done); left > 0 && !t.Failed(); {
				tr := newTrial(t)
				blows := tr.killRepeatedly(dice, writes[anyWrite]/2, left)
				left -= len(blows)
				count.runs.Add(1)
				count.blows.Add(int32(len(blows)))
				tr.expect(want, tr.finish(), blows...)
			}
		})
	}
}

// killRepeatedly kills each pawl within a span of its writes, and describes the kills.
func (tr *trial) killRepeatedly(dice *rand.Rand, span, most int) (blows []string) {
	for len(blows) < most {
		ended := tr.drive(order{Kind: anyWrite, N: 1 + dice.IntN(span), Blow: killLater, Delay: time.Duration(dice.Int64N(int64(3 * time.Millisecond)))})
		if ended.Code == 0 {
			break
		} else if ended.Code > 0 {
			tr.t.Fatalf("after %q pawl exited with %d:\n%s", blows, ended.Code, tr.story())
		}
		blows = append(blows, ended.Struck)
	}
	return blows
}
