package proc

import (
	"os"
	"testing"
	"time"
)

func TestADaemonWithNoSessionOrEnvironmentIsStillAttributed(t *testing.T) {
	t.Parallel()
	host, dir := supervisedIn(t)
	leaver := start(t, host, shell("detached mine; until [ -s warden ]; do sleep 0.01; done"))
	start(t, host, shell("detached theirs; until [ -s mine ]; do sleep 0.01; done; echo $PPID >warden; exec sleep 60"))
	leaver.Wait()
	expectAlive(t, false, dir, "mine")
	expectAlive(t, true, dir, "theirs")
	equal(t, string(readProc(pidIn(t, dir, "warden"), "comm")), wardenName+"\n")
}

func TestAnUnmarkedOrphanDiesWithTheLastCommandThatSawItsBirth(t *testing.T) {
	t.Parallel()
	if !installed("bash") {
		t.Skip("bash is needed to reset the marker")
	}
	host, dir := supervisedIn(t)
	sleep := Command{Args: []string{"sleep", "60"}}
	older := start(t, host, sleep)
	start(t, host, shell(`daemon unmarked bash -c 'ulimit -x unlimited; exec "$@"' bash env -i "$SELF" setsid`)).Wait()
	expectAlive(t, true, dir, "unmarked")
	time.Sleep(20 * time.Millisecond) // births are known to a hundredth of a second
	start(t, host, sleep)
	older.Stop()
	older.Wait()
	expectAlive(t, false, dir, "unmarked")
}

func TestADirectChildEndsWithPawl(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pawl := startPawl(t, "direct", dir, "echo $$ >git; exec sleep 60")
	git := pidIn(t, dir, "git")
	kill(t, pawl)
	eventually(t, "the child ends", func() bool { return !alive(git) })
}

func TestCommandsLeaveNoDescriptorInTheWarden(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	host := supervise(t, dir).Host(Place{Dir: dir, Env: os.Environ(), Sandbox: &Sandbox{Writable: []string{dir, os.DevNull}}})
	count := func() int {
		outputOf(t, host, shell("echo $PPID >warden"))
		return len(numbersIn(procPath(pidIn(t, dir, "warden"), "fd")))
	}
	before := count()
	equal(t, count(), before)
}
