package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

func TestGCIsKeptOutUntilTheLastHolderLetsGo(t *testing.T) {
	r := must.Get(Open(t.Context(), gitrepo.New(t).Dir))
	defer r.Close()
	gcRuns := func() bool {
		_, err := r.Run(t.Context(), "gc", "--quiet", "--prune=now")
		return err == nil
	}
	first, second := r.HoldOffGC(t.Context()), r.HoldOffGC(t.Context())
	first()
	first()
	must.Equal(t, gcRuns(), false)
	second()
	must.Equal(t, gcRuns(), true)
}

func TestGCIsWaitedForOnlyWhileItLives(t *testing.T) {
	r := must.Get(Open(t.Context(), gitrepo.New(t).Dir))
	defer r.Close()
	gc := exec.CommandContext(t.Context(), "cat")
	input := must.Get(gc.StdinPipe())
	must.Do(gc.Start())
	path, host := filepath.Join(r.Dir, "gc.pid"), must.Get(os.Hostname())
	theirs := fmt.Sprint(gc.Process.Pid, " ", host)
	must.Do(os.WriteFile(path, []byte(theirs), 0o644))
	must.Equal(t, lapsed(path, theirs, host), false)

	held := make(chan func())
	go func() { held <- r.HoldOffGC(t.Context()) }()
	must.Do(input.Close())
	must.Do(gc.Wait())
	release := <-held
	must.Equal(t, claimant(path), fmt.Sprint(os.Getpid(), " ", host, ownClaimSuffix))
	release()
	must.Equal(t, claimant(path), "")
}
