package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pawl/internal/testkit/must"
)

func TestWithDescendantsSparesARecycledPID(t *testing.T) {
	t.Parallel()
	table := map[int]processInfo{
		10: {parent: 1, group: 10, born: 100},
		11: {parent: 10, group: 11, born: 101},
		12: {parent: 1, group: 11, born: 102}, // an orphan in a descendant's group
		20: {parent: 1, group: 20, born: 999}, // a stranger with a known pid
		21: {parent: 20, group: 20, born: 1000},
	}
	equal(t, fmt.Sprint(withDescendants([]identity{{10, 100}, {20, 200}}, table)), "[{10 100} {11 101} {12 102}]")
}

func TestARecordedSurvivorIsEndedThoughItShowsNoMarker(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	survivor := exec.Command("/bin/sh", "-c", "/bin/sleep 60 & echo $! >child; wait")
	survivor.Dir, survivor.Env = dir, []string{}
	must.Succeed(t, survivor.Start())
	defer func() { _ = survivor.Wait() }()
	expectAlive(t, true, dir, "child")

	lock := filepath.Join(dir, "lock")
	must.Succeed(t, os.WriteFile(lock, []byte(newMarker().String()), 0o600))
	listed := lineage(survivor.Process.Pid)[0]
	must.Succeed(t, os.Mkdir(censusDir(lock), 0o700))
	must.Succeed(t, os.WriteFile(censusPath(lock, 1), fmt.Appendln(nil, listed.pid, listed.born), 0o600))
	must.Succeed(t, AwaitPredecessor(t.Context(), lock))
	equal(t, alive(survivor.Process.Pid), false)
	expectAlive(t, false, dir, "child")
}
