package proc

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"pawl/internal/testkit/must"
)

func TestADaemonWithNoSessionOrEnvironmentIsStillAttributed(t *testing.T) {
	t.Parallel()
	host, dir := supervisedIn(t)
	leaver := start(t, host, shell("detached mine; until [ -s reaper ]; do sleep 0.01; done"))
	start(t, host, shell("detached theirs; until [ -s mine ]; do sleep 0.01; done; echo $PPID >reaper; exec sleep 60"))
	leaver.Wait()
	expectAlive(t, false, dir, "mine")
	expectAlive(t, true, dir, "theirs")
	equal(t, string(readProc(pidIn(t, dir, "reaper"), "comm")), reaperName+"\n")
}

func TestAnUnmarkedOrphanDiesWithItsCommand(t *testing.T) {
	t.Parallel()
	if !Installed("bash") {
		t.Skip("bash is needed to reset the marker")
	}
	host, dir := supervisedIn(t)
	start(t, host, Command{Args: []string{"sleep", "60"}})
	start(t, host, shell(`daemon unmarked bash -c 'ulimit -x unlimited; exec "$@"' bash env -i "$SELF" setsid`)).Wait()
	expectAlive(t, false, dir, "unmarked")
}

// Only the stamp shows where this process came from.
func TestADaemonWithNoSessionOrEnvironmentIsFoundAfterPawlAndItsReaperAreKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pawl := startPawl(t, "supervised", dir, "detached hidden; echo $PPID >reaper; sleep 60")
	reaper := pidIn(t, dir, "reaper")
	must.Succeed(t, syscall.Kill(reaper, syscall.SIGSTOP))
	kill(t, pawl)
	kill(t, reaper)
	expectAlive(t, true, dir, "hidden")
	must.Succeed(t, AwaitPredecessor(t.Context(), lockIn(dir)))
	expectAlive(t, false, dir, "hidden")
}

func TestADirectChildEndsWithPawl(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pawl := startPawl(t, "direct", dir, "echo $$ >git; exec sleep 60")
	git := pidIn(t, dir, "git")
	kill(t, pawl)
	eventually(t, "the child ends", func() bool { return !alive(git) })
}

func TestCommandsLeaveNoDescriptorInPawl(t *testing.T) {
	supervised, _ := supervisedIn(t)
	count := func() int {
		for _, host := range []Host{Direct, supervised} {
			outputOf(t, host, Command{Args: []string{"cat"}, Stdin: strings.NewReader("x")})
			_, err := host.Start(t.Context(), Command{Args: []string{"./missing"}, Stdin: strings.NewReader("x")})
			equal(t, errors.Is(err, fs.ErrNotExist), true)
		}
		return len(numbersIn(procPath(os.Getpid(), "fd")))
	}
	before := count()
	eventually(t, "the descriptors are closed", func() bool { return count() <= before })
}
