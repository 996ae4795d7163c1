package term_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"

	"pawl/internal/testkit/harness"
)

// terminal is a program in a pty, with an emulator that keeps what a person would see.
type terminal struct {
	t        testing.TB
	cmd      *exec.Cmd
	pty      *os.File
	modes    *term.State
	exited   chan struct{}
	mu       sync.Mutex
	emulator *vt.Emulator
	written  bytes.Buffer
}

func open(t testing.TB, cmd *exec.Cmd, env ...string) *terminal {
	t.Helper()
	cmd.Env = append(append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "TERM=xterm-256color"), env...)
	tm := &terminal{t: t, cmd: cmd, emulator: vt.NewEmulator(80, 24), exited: make(chan struct{})}
	var err error
	if tm.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	tm.modes = usualModes(t)
	go func() { _, _ = io.Copy(tm.pty, tm.emulator) }() // its replies to queries
	go func() {
		_, _ = io.Copy(tm, tm.pty)
		_ = cmd.Wait()
		close(tm.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = tm.pty.Close()
		<-tm.exited
	})
	return tm
}

// usualModes are those of a pty that no program has touched.
func usualModes(t testing.TB) *term.State {
	outer, inner, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = outer.Close(), inner.Close() }()
	modes, err := term.GetState(int(outer.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	return modes
}

func (tm *terminal) Write(p []byte) (int, error) {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	tm.written.Write(p)
	return tm.emulator.Write(p)
}

// bytes gives all that the program has written.
func (tm *terminal) bytes() string {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	return tm.written.String()
}

func (tm *terminal) screen() (text string, full bool) {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	return tm.emulator.String(), tm.emulator.IsAltScreen()
}

func (tm *terminal) press(keys string) {
	tm.t.Helper()
	if _, err := tm.pty.WriteString(keys); err != nil {
		tm.t.Fatal(err)
	}
}

func (tm *terminal) resize(width, height int) {
	tm.t.Helper()
	tm.mu.Lock()
	defer tm.mu.Unlock()
	tm.emulator.Resize(width, height)
	if err := pty.Setsize(tm.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		tm.t.Fatal(err)
	}
}

func (tm *terminal) hasExited() bool {
	select {
	case <-tm.exited:
		return true
	default:
		return false
	}
}

// await waits until all the texts are on the screen at once.
func (tm *terminal) await(texts ...string) {
	tm.t.Helper()
	var screen string
	shown := false
	defer func() {
		if !shown {
			tm.t.Fatalf("the screen lacks one of %q:\n%s", texts, screen)
		}
	}()
	harness.Eventually(tm.t, "the screen changes", func() bool {
		over := tm.hasExited()
		screen, _ = tm.screen()
		shown = true
		for _, text := range texts {
			shown = shown && strings.Contains(screen, text)
		}
		return shown || over
	})
}

// expect waits for the exit code, and requires the terminal to be as it was found, with the texts left on it.
func (tm *terminal) expect(code int, texts ...string) {
	tm.t.Helper()
	harness.Eventually(tm.t, "the program ends", tm.hasExited)
	screen, full := tm.screen()
	if got := tm.cmd.ProcessState.ExitCode(); got != code {
		tm.t.Fatalf("exit code %d, want %d:\n%s", got, code, screen)
	}
	modes, err := term.GetState(int(tm.pty.Fd()))
	if err != nil || *modes != *tm.modes || full || tm.emulator.CursorHidden() {
		tm.t.Errorf("the terminal was not restored: modes %v (%v), full screen %v, cursor hidden %v", modes, err, full, tm.emulator.CursorHidden())
	}
	tm.await(texts...)
}
