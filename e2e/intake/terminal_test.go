package intake_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/tools"
)

func TestATerminalIsAskedWhatToDoUntilThereIsNothingMore(t *testing.T) {
	t.Parallel()
	tools.Require(t, "tmux")
	files := usualFiles()
	files["replies/1"] = `{"status": "needs_clarification", "questions": ["` + strings.Repeat("Which currency is it to be? ", 6) + `"]}`
	w := harness.New(t, files)
	// A socket's path must be short.
	dir, err := os.MkdirTemp("/tmp", "tmux")
	must.Succeed(t, err)
	tmux := func(args ...string) string {
		output, _ := w.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(dir, "s")}, args...)...).CombinedOutput()
		return string(output)
	}
	t.Cleanup(func() {
		t.Log(tmux("capture-pane", "-p"))
		tmux("kill-server")
		must.Succeed(t, os.RemoveAll(dir))
	})
	tmux("new-session", "-d", "-x", "80", "-y", "100", "sh", "-c", `pawl --merge; pawl; echo "exit $?"; read -r wait`)
	answer := func(prompt string, keys ...string) {
		t.Helper()
		harness.Eventually(t, prompt, func() bool { return strings.HasSuffix(strings.TrimSpace(tmux("capture-pane", "-p")), prompt) })
		tmux(append([]string{"send-keys"}, keys...)...)
	}
	answer("What should I do?\n>", "Implement docs/billing.md", "Enter")
	answer("Your answer (0 cancels):", "euros", "Enter")
	harness.Eventually(t, "the offer", func() bool { return strings.Contains(tmux("capture-pane", "-p"), "Run this plan?") })
	if screen := tmux("capture-pane", "-p", "-J"); strings.Count(strings.TrimSpace(screen), "\n") != strings.Count(strings.TrimSpace(tmux("capture-pane", "-p")), "\n") {
		t.Errorf("a line is wider than 80 columns:\n%s", screen)
	}
	answer("0 cancels):", "y", "Enter")
	answer("is complete.\nWhat should I do?\n>", "C-d")
	answer("exit 0", "")
	if w.Git("ls-files", "invoice") == "" {
		t.Error("the work was not merged")
	}
}
