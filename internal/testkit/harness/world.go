package harness

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pawl/internal/testkit/gitrepo"
	"pawl/internal/view"
)

// patience bounds every wait, generously: tests share a busy machine.
const patience = 5 * time.Minute

// World is a repository, a home folder and an environment of its own, so tests may run in parallel.
type World struct {
	// Dir is the checkout. Out is a folder outside it that confined agents and checks can write to.
	Dir, Out, Home string
	Env            []string
	t              testing.TB
}

// environment makes the folders of a world under top, and gives its variables.
func environment(binary, top string) ([]string, error) {
	home, temp := filepath.Join(top, "home"), filepath.Join(top, "tmp")
	// The sandbox lets everything write to the cache folder.
	out := filepath.Join(home, ".cache", "out")
	for _, dir := range []string{out, temp} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
	}
	gitConfig := "[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
	return []string{
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "TMPDIR=" + temp, "OUT=" + out, "GIT_CONFIG_NOSYSTEM=1", "TZ=UTC", "LANG=C.UTF-8",
		"GIT_DEFAULT_REF_FORMAT=" + gitrepo.RefFormat(),
		// No test may ask the real system to stay awake.
		"DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + filepath.Join(temp, "no-bus"),
		// For a binary with the race detector, which would otherwise go on after a race, and sleep at each exit.
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o644)
}

// New makes a world whose repository has these files as its first commit.
func New[Text string | []byte](t testing.TB, files map[string]Text) *World {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &World{Dir: filepath.Join(top, "repo"), Home: filepath.Join(top, "home"), Out: filepath.Join(top, "home", ".cache", "out"), t: t}
	if w.Env, err = environment(Binary(t), top); err == nil {
		err = os.Mkdir(w.Dir, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	w.Git("init", "--quiet", "--template=")
	for name, text := range files {
		w.Write(name, string(text))
	}
	w.Commit("Start")
	return w
}

// Write writes a file in the checkout. One that starts with #! is made executable.
func (w *World) Write(name, text string) {
	w.t.Helper()
	gitrepo.At(w.t, w.Dir).Write(map[string]string{name: text})
}

// Commit commits everything in the checkout.
func (w *World) Commit(subject string) {
	w.t.Helper()
	w.Git("add", "--all")
	w.Git("commit", "--quiet", "--allow-empty", "--message", subject)
}

// Command gives a command that runs in the checkout, in the world's environment.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	if program == "pawl" {
		program = Binary(w.t)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	return cmd
}

// Git runs git and gives its trimmed output. A failure ends the test.
func (w *World) Git(args ...string) string {
	w.t.Helper()
	return strings.TrimSpace(w.start(w.Command("git", args...)).Expect(0))
}

// Pawl runs pawl, requires the exit code, and gives stdout and then stderr.
func (w *World) Pawl(code int, args ...string) string {
	w.t.Helper()
	return w.Start(args...).Expect(code)
}

// Status gives `pawl status --json`.
func (w *World) Status() (status view.Status) {
	w.t.Helper()
	if err := json.Unmarshal([]byte(w.Pawl(0, "status", "--json")), &status); err != nil {
		w.t.Fatal(err)
	}
	return status
}

// Started is a program running in the background. It is killed when the test ends.
type Started struct {
	*exec.Cmd
	stdout, stderr capture
	ended          chan struct{}
	t              testing.TB
}

// Start starts pawl in the background.
func (w *World) Start(args ...string) *Started {
	w.t.Helper()
	return w.start(w.Command("pawl", args...))
}

func (w *World) start(cmd *exec.Cmd) *Started {
	w.t.Helper()
	s := &Started{Cmd: cmd, ended: make(chan struct{}), t: w.t}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &s.stdout, &s.stderr, time.Second
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		close(s.ended)
	}()
	w.t.Cleanup(s.Kill)
	return s
}

// Kill is kill -9, and returns once the program is dead.
func (s *Started) Kill() {
	if err := s.Process.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		s.t.Error(err)
	}
	<-s.ended
}

// End waits for the program, and gives its exit code (-1 for a signal), and stdout and then stderr.
func (s *Started) End() (code int, output string) {
	s.t.Helper()
	select {
	case <-s.ended:
	case <-time.After(patience):
		s.Kill()
		s.t.Errorf("%v did not end", s.Args)
	}
	return s.ProcessState.ExitCode(), s.stdout.String() + s.stderr.String()
}

// Expect waits for the program and requires its exit code.
func (s *Started) Expect(code int) string {
	s.t.Helper()
	got, output := s.End()
	if got != code {
		s.t.Fatalf("%v exited with %d, want %d:\n%s", s.Args[1:], got, code, output)
	}
	return output
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !poll(holds) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

func poll(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
