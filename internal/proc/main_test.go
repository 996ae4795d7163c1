package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"pawl/internal/testkit/must"
)

// TestMain lets the test binary stand in for pawl, and for a daemon.
func TestMain(m *testing.M) {
	Init()
	switch {
	case len(os.Args) == 5 && os.Args[1] == "as-pawl":
		actAsPawl(os.Args[2], os.Args[3], os.Args[4])
	case len(os.Args) > 2 && os.Args[1] == "setsid":
		_, _ = syscall.Setsid()
		panic(syscall.Exec(os.Args[2], os.Args[2:], os.Environ()))
	}
	goleak.VerifyTestMain(m)
}

func actAsPawl(kind, dir, script string) {
	host := Direct
	if kind == "supervised" {
		host = NewSupervisor(lockIn(dir)).Host(Place{Env: os.Environ()})
	}
	cmd := shell(script)
	cmd.Dir = dir
	_, err := Run(context.Background(), host, cmd)
	panic(fmt.Sprint("ended before it was killed: ", err))
}

func lockIn(dir string) string { return filepath.Join(dir, "state", "reaper.lock") }

// prelude gives scripts `daemon NAME [PREFIX...]`, which leaves a process that
// ignores signals and has no parent, once it has written its pid to NAME, and
// `detached NAME`, which also sheds its session, environment and folder.
const prelude = `
daemon() {
	file=$PWD/$1; shift
	("$@" /bin/sh -c 'trap "" INT TERM HUP; cd /; echo $$ >"$0"; exec /bin/sleep 60' "$file" &)
	until [ -s "$file" ]; do sleep 0.01; done
}
detached() { daemon "$1" env -i "$SELF" setsid; }
`

func shell(script string) Command {
	self, _ := os.Executable()
	return Command{Args: []string{"sh", "-c", prelude + script}, Env: []string{"SELF=" + self}}
}

func supervise(t testing.TB, dir string) *Supervisor {
	s := NewSupervisor(lockIn(dir))
	t.Cleanup(func() { must.Succeed(t, s.Close()) })
	return s
}

func supervisedIn(t *testing.T) (host Host, dir string) {
	dir = t.TempDir()
	return supervise(t, dir).Host(Place{Dir: dir, Env: os.Environ()}), dir
}

// onEachHost runs a test of what every Host promises.
func onEachHost(t *testing.T, test func(*testing.T, Host)) {
	t.Parallel()
	t.Run("direct", func(t *testing.T) { t.Parallel(); test(t, Direct) })
	t.Run("supervised", func(t *testing.T) {
		t.Parallel()
		host, _ := supervisedIn(t)
		test(t, host)
	})
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func start(t testing.TB, host Host, cmd Command) Process {
	t.Helper()
	p, err := host.Start(t.Context(), cmd)
	must.Succeed(t, err)
	return p
}

func outputOf(t *testing.T, host Host, cmd Command) (string, Exit) {
	t.Helper()
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	exit := start(t, host, cmd).Wait()
	return out.String(), exit
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// pidIn waits for a script to write a pid.
func pidIn(t *testing.T, dir, name string) (pid int) {
	t.Helper()
	eventually(t, name+" is written", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func alive(pid int) bool {
	info, ok := inspect(pid)
	return ok && !info.dead
}

func expectAlive(t *testing.T, want bool, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		if alive(pidIn(t, dir, name)) != want {
			t.Errorf("%s: alive is %t, want %t", name, !want, want)
		}
	}
}
