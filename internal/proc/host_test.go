package proc

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pawl/internal/sandbox"
	"pawl/internal/testkit/must"
)

func TestStreamsAndStatus(t *testing.T) {
	onEachHost(t, func(t *testing.T, host Host) {
		input := strings.Repeat("prompt\xff\n", 40_000)
		var out, errs strings.Builder
		cmd := shell("cat; echo oops >&2; exit 7")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &errs
		p := start(t, host, cmd)
		equal(t, p.Wait(), Exit{Exited, 7})
		p.Stop()
		p.Sweep()
		equal(t, p.Wait(), Exit{Exited, 7})
		equal(t, out.String() == input, true)
		equal(t, errs.String(), "oops\n")
		equal(t, start(t, host, shell("kill -9 $$")).Wait(), Exit{Ending: Signaled})
	})
}

func TestArgumentsAndEnvironmentArriveUnchanged(t *testing.T) {
	onEachHost(t, func(t *testing.T, host Host) {
		dir, big := t.TempDir(), strings.Repeat("x", 100_000)
		out, _ := outputOf(t, host, Command{
			Args:  []string{"sh", "-c", `printf '%s|' "$1" "$A" "${HOME-unset}" "$PWD" "${#2}${#3}${#4}"`, "sh", "$(x) \xe9", big, big, big},
			Dir:   dir,
			Env:   []string{"A=1", "A=2"},
			Unset: []string{"HOME"},
		})
		equal(t, out, "$(x) \xe9|2|unset|"+dir+"|100000100000100000|")
	})
}

func TestOnlyAMissingProgramIsNotExist(t *testing.T) {
	onEachHost(t, func(t *testing.T, host Host) {
		for _, c := range []struct {
			cmd     Command
			missing bool
		}{
			{Command{Args: []string{"no-such-program"}}, true},
			{Command{Args: []string{"./no-such-program"}}, true},
			{Command{Args: []string{"sh"}, Env: []string{"PATH=" + t.TempDir()}}, true},
			{Command{Args: []string{"sh"}, Dir: "/no/such/folder"}, false},
			{Command{Args: []string{"sh", "a\x00b"}}, false},
			{Command{}, false},
		} {
			_, err := host.Start(t.Context(), c.cmd)
			if err == nil || errors.Is(err, fs.ErrNotExist) != c.missing {
				t.Errorf("%+v: %v", c.cmd, err)
			}
		}
	})
}

// stuck is a reader that blocks until the test ends.
type stuck struct{ context.Context }

func (s stuck) Read([]byte) (int, error) {
	<-s.Done()
	return 0, io.EOF
}

func TestInputNeverHoldsUpWait(t *testing.T) {
	onEachHost(t, func(t *testing.T, host Host) {
		pipe, feed := io.Pipe()
		for _, input := range []io.Reader{stuck{t.Context()}, strings.NewReader(strings.Repeat("x", 1<<20)), pipe} {
			equal(t, start(t, host, Command{Args: []string{"true"}, Stdin: input}).Wait().OK(), true)
		}
		_, err := feed.Write([]byte("late"))
		equal(t, err, io.ErrClosedPipe)
	})
}

type slowWriter struct{ written int }

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(10 * time.Millisecond)
	w.written += len(p)
	return len(p), nil
}

func TestASlowWriterGetsEverything(t *testing.T) {
	onEachHost(t, func(t *testing.T, host Host) {
		var out slowWriter
		start(t, host, Command{Args: []string{"head", "-c", "200000", "/dev/zero"}, Stdout: &out}).Wait()
		equal(t, out.written, 200_000)
	})
}

func TestBoundsInTime(t *testing.T) {
	onEachHost(t, func(t *testing.T, host Host) {
		sleep := []string{"sleep", "60"}
		equal(t, start(t, host, Command{Args: sleep, Timeout: time.Millisecond}).Wait(), Exit{Ending: TimedOut})
		equal(t, start(t, host, Command{Args: sleep, Idle: time.Millisecond}).Wait(), Exit{Ending: WentIdle})
		ctx, cancel := context.WithCancel(t.Context())
		p, err := host.Start(ctx, Command{Args: sleep})
		must.Succeed(t, err)
		cancel()
		equal(t, p.Wait(), Exit{Ending: Stopped})
		_, err = host.Start(ctx, Command{Args: sleep})
		equal(t, err, context.Canceled)
	})
}

func TestOutputPutsOffIdleness(t *testing.T) {
	t.Parallel()
	cmd := Command{Args: []string{"yes"}, Idle: time.Second, Timeout: 1200 * time.Millisecond}
	equal(t, start(t, Direct, cmd).Wait(), Exit{Ending: TimedOut})
}

func TestStopKillsWhatIgnoresIt(t *testing.T) {
	onEachHost(t, func(t *testing.T, host Host) {
		cmd := shell(`trap "" INT TERM; daemon child; echo $$ >root; sleep 60`)
		cmd.Dir = t.TempDir()
		p := start(t, host, cmd)
		pidIn(t, cmd.Dir, "root")
		p.Stop()
		equal(t, p.Wait(), Exit{Ending: Stopped})
		eventually(t, "the child dies", func() bool { return !alive(pidIn(t, cmd.Dir, "child")) })
	})
}

func TestDirectLeavesADaemonThatHoldsItsOutput(t *testing.T) {
	t.Parallel()
	cmd := shell("detached agent; echo signed")
	cmd.Dir = t.TempDir()
	out, exit := outputOf(t, Direct, cmd)
	equal(t, out, "signed\n")
	equal(t, exit.OK(), true)
	expectAlive(t, true, cmd.Dir, "agent")
	kill(t, pidIn(t, cmd.Dir, "agent"))
}

func TestOnlyForegroundSharesTheProcessGroup(t *testing.T) {
	t.Parallel()
	self, _ := inspect(os.Getpid())
	for _, foreground := range []bool{true, false} {
		cmd := shell("echo $$ >pid; exec sleep 60")
		cmd.Dir = t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan Exit)
		go func() {
			var exit Exit
			if foreground {
				exit, _ = Foreground(ctx, cmd)
			} else {
				exit, _ = Run(ctx, Direct, cmd)
			}
			ended <- exit
		}()
		child, _ := inspect(pidIn(t, cmd.Dir, "pid"))
		cancel()
		equal(t, child.group == self.group, foreground)
		equal(t, <-ended, Exit{Ending: Stopped})
	}
}

func TestLookPathNoticesARemovedProgram(t *testing.T) {
	tool := filepath.Join(t.TempDir(), "tool")
	t.Setenv("PATH", filepath.Dir(tool))
	must.Succeed(t, os.WriteFile(tool, nil, 0o700))
	path, err := LookPath("tool")
	must.Succeed(t, err)
	equal(t, path, tool)
	must.Succeed(t, os.Remove(tool))
	_, err = LookPath("tool")
	equal(t, errors.Is(err, fs.ErrNotExist), true)
}

func BenchmarkTrue(b *testing.B) {
	dir := b.TempDir()
	s := supervise(b, dir)
	confined := Place{Env: os.Environ(), Sandbox: &sandbox.Rules{Writable: []string{dir}}}
	run := func(host Host) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				equal(b, start(b, host, Command{Args: []string{"true"}, Stdout: io.Discard}).Wait().OK(), true)
			}
		}
	}
	b.Run("direct", run(Direct))
	b.Run("supervised", run(s.Host(Place{Env: os.Environ()})))
	b.Run("confined", run(s.Host(confined)))
}
