package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pawl/internal/testkit/gitrepo"
)

func TestGCIsKeptOutUntilTheLastHolderLetsGo(t *testing.T) {
	r := must(Open(t.Context(), gitrepo.New(t).Dir))
	defer r.Close()
	gcRuns := func() bool {
		_, err := r.Run(t.Context(), "gc", "--quiet", "--prune=now")
		return err == nil
	}
	first, second := r.HoldOffGC(t.Context()), r.HoldOffGC(t.Context())
	first()
	first()
	equal(t, gcRuns(), false)
	second()
	equal(t, gcRuns(), true)
}

func TestGCIsWaitedForOnlyWhileItLives(t *testing.T) {
	r := must(Open(t.Context(), gitrepo.New(t).Dir))
	defer r.Close()
	gc := exec.CommandContext(t.Context(), "cat")
	input := must(gc.StdinPipe())
	check(gc.Start())
	path, host := filepath.Join(r.Dir, "gc.pid"), must(os.Hostname())
	theirs := fmt.Sprint(gc.Process.Pid, " ", host)
	check(os.WriteFile(path, []byte(theirs), 0o644))
	equal(t, lapsed(path, theirs, host), false)

	held := make(chan func())
	go func() { held <- r.HoldOffGC(t.Context()) }()
	check(input.Close())
	check(gc.Wait())
	release := <-held
	equal(t, claimant(path), fmt.Sprint(os.Getpid(), " ", host, ownClaimSuffix))
	release()
	equal(t, claimant(path), "")
}
