package proc

import (
	"context"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"pawl/internal/testkit/must"
)

func kill(t *testing.T, pid int) {
	t.Helper()
	must.Succeed(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, "the process dies", func() bool { return !alive(pid) })
}

func TestDescendantsDieBeforeWaitReturns(t *testing.T) {
	t.Parallel()
	host, dir := supervisedIn(t)
	neighbour := start(t, host, shell(`daemon kept; daemon kept-session "$SELF" setsid; echo $$ >ready; sleep 60`))
	pidIn(t, dir, "ready")
	equal(t, start(t, host, shell(`sleep 60 & echo $! >job; daemon plain; daemon bare env -i; daemon session "$SELF" setsid`)).Wait().OK(), true)
	expectAlive(t, false, dir, "job", "plain", "bare", "session")
	expectAlive(t, true, dir, "kept", "kept-session")
	neighbour.Stop()
	neighbour.Wait()
	expectAlive(t, false, dir, "kept", "kept-session")
}

func TestStopLetsTheCommandReport(t *testing.T) {
	t.Parallel()
	host, dir := supervisedIn(t)
	var out strings.Builder
	cmd := shell(`trap "echo cost; exit 0" INT; echo $$ >ready; while :; do sleep 0.05; done`)
	cmd.Stdout = &out
	p := start(t, host, cmd)
	pidIn(t, dir, "ready")
	p.Stop()
	equal(t, p.Wait(), Exit{Ending: Stopped})
	equal(t, out.String(), "cost\n")
}

func TestSweepSparesTheProgramBehindAWrapper(t *testing.T) {
	t.Parallel()
	host, dir := supervisedIn(t)
	p := start(t, host, shell(`daemon orphan
		"$SELF" setsid /bin/sh -c 'sleep 60 & echo $! >job; echo $$ >tool; wait' &
		echo $$ >root; sh -c 'echo $$ >agent; exec sleep 60'; exit`))
	expectAlive(t, true, dir, "orphan", "tool", "job", "agent")
	p.Sweep()
	expectAlive(t, false, dir, "orphan", "tool", "job")
	expectAlive(t, true, dir, "root", "agent")
}

func TestCommandsGetASessionAndOnlyTheirEnvironment(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	host := supervise(t, dir).Host(Place{Dir: dir, Env: []string{"A=1"}})
	out, _ := outputOf(t, host, shell(`echo "$A ${HOME-none}"
		for fd in 3 4 5 6 7 8 9; do (true <&$fd) 2>/dev/null && echo leaked $fd; done
		(true </dev/tty) 2>/dev/null || echo no terminal`))
	equal(t, out, "1 none\nno terminal\n")
}

func TestConcurrentCommandsKeepTheirOwnStreams(t *testing.T) {
	t.Parallel()
	host, _ := supervisedIn(t)
	var all sync.WaitGroup
	for i := range 32 {
		all.Go(func() {
			text := strings.Repeat("x", i)
			out, _ := outputOf(t, host, Command{Args: []string{"cat"}, Stdin: strings.NewReader(text)})
			equal(t, out, text)
		})
	}
	all.Wait()
}

func TestCloseStopsEverything(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := supervise(t, dir)
	host := s.Host(Place{Dir: dir, Env: os.Environ()})
	p := start(t, host, shell("daemon child; echo $PPID >reaper; exec sleep 60"))
	pidIn(t, dir, "reaper")
	must.Succeed(t, AwaitPredecessor(t.Context(), lockIn(dir)))
	expectAlive(t, true, dir, "child", "reaper")
	must.Succeed(t, s.Close())
	expectAlive(t, false, dir, "child", "reaper")
	equal(t, p.Wait(), Exit{Ending: Stopped})
	stored, err := os.ReadFile(lockIn(dir))
	must.Succeed(t, err)
	equal(t, string(stored), "")
	if _, err := host.Start(t.Context(), shell("true")); err == nil {
		t.Error("a closed supervisor started a command")
	}
}

func TestTheReaperOutlastsTerminalSignals(t *testing.T) {
	t.Parallel()
	host, _ := supervisedIn(t)
	out, exit := outputOf(t, host, shell("kill -INT $PPID; kill -HUP $PPID; kill -TERM $PPID; sleep 0.1; echo alive"))
	equal(t, out, "alive\n")
	equal(t, exit.OK(), true)
}

func TestAKilledReaperTakesOnlyItsOwnCommand(t *testing.T) {
	t.Parallel()
	host, dir := supervisedIn(t)
	start(t, host, shell("echo $$ >neighbour; exec sleep 60"))
	p := start(t, host, shell("daemon child; echo $$ >root; echo $PPID >reaper; sleep 60"))
	kill(t, pidIn(t, dir, "reaper"))
	equal(t, p.Wait(), Exit{Ending: Signaled})
	expectAlive(t, false, dir, "root", "child")
	expectAlive(t, true, dir, "neighbour")
	equal(t, start(t, host, shell("true")).Wait().OK(), true)
}

// startPawl runs script under a stand-in for pawl, and returns that one's pid.
func startPawl(t *testing.T, kind, dir, script string) int {
	self, err := os.Executable()
	must.Succeed(t, err)
	p := start(t, Direct, Command{Args: []string{"sh", "-c", `echo $$ >pawl; exec "$@"`, "sh", self, "as-pawl", kind, dir, script}, Dir: dir})
	t.Cleanup(func() { p.Wait() })
	return pidIn(t, dir, "pawl")
}

const stubborn = `trap "" INT PIPE; daemon child "$SELF" setsid; echo $$ >root; echo $PPID >reaper; sleep 60`

func TestNothingOutlivesAKilledPawl(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pawl := startPawl(t, "supervised", dir, stubborn)
	pidIn(t, dir, "reaper")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if AwaitPredecessor(cancelled, lockIn(dir)) == nil {
		t.Error("a living pawl was not waited for")
	}
	kill(t, pawl)
	eventually(t, "the reaper ends", func() bool { return !alive(pidIn(t, dir, "reaper")) })
	expectAlive(t, false, dir, "root", "child")
	must.Succeed(t, AwaitPredecessor(t.Context(), lockIn(dir)))
}

func TestSurvivorsOfAKilledReaperAreFoundByMarker(t *testing.T) {
	t.Parallel()
	host, other := supervisedIn(t)
	start(t, host, shell("echo $$ >stranger; exec sleep 60"))
	dir := t.TempDir()
	must.Succeed(t, AwaitPredecessor(t.Context(), lockIn(dir)))
	pawl := startPawl(t, "supervised", dir, stubborn)
	reaper := pidIn(t, dir, "reaper")
	must.Succeed(t, syscall.Kill(reaper, syscall.SIGSTOP))
	kill(t, pawl)
	kill(t, reaper)
	expectAlive(t, true, dir, "root", "child")
	must.Succeed(t, AwaitPredecessor(t.Context(), lockIn(dir)))
	expectAlive(t, false, dir, "root", "child")
	expectAlive(t, true, other, "stranger")
}
