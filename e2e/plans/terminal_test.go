package plans_test

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

// atTerminal runs pawl in a terminal in which typed is waiting, and gives the exit code and what was shown.
func atTerminal(t *testing.T, w *harness.World, typed string, args ...string) (int, string) {
	t.Helper()
	cmd := w.Command("pawl", args...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = terminal.Close() }()
	if _, err := io.WriteString(terminal, typed); err != nil {
		t.Fatal(err)
	}
	// Reading ends in an error on Linux, once the program has gone.
	shown, _ := io.ReadAll(terminal)
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode(), string(shown)
}

func TestTerminalPicksAPlanAndOffersToCommitIt(t *testing.T) {
	t.Parallel()
	w := harness.New(t, files{"PLAN.md": "- [ ] First\n", "pawl.yaml": "checks: {task: ['true']}\n"}.withAgent())
	w.Write("prd.json", `{"userStories": [{"id": "US-1", "title": "Second", "passes": false}]}`)
	w.Write("draft", "not the plan")

	for _, typed := range []string{"0\n", "1\nn\n", "1\n\n"} {
		code, shown := atTerminal(t, w, typed, "run", "--plain")
		must.Match(t, shown, code, 2)
	}
	must.Match(t, "commits after declining", w.Git("log", "--all", "--format=%s"), "Start")

	code, shown := atTerminal(t, w, "9\n1\ny\n", "run", "--plain")
	must.Match(t, shown, code, 0)
	must.Match(t, "times asked", strings.Count(shown, "Which one?"), 2)
	must.Match(t, "commits", w.Git("log", "--format=%s", "pawl/prd"), "feat: Second\nUpdate the plan\nStart")
	must.Match(t, "uncommitted", w.Git("status", "--short"), "?? draft")
}
