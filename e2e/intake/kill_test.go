package intake_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

func read(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

// killAt gives pawl some lines, and kills it once the text has appeared in the
// file, which is its console unless an agent or a hook writes it.
func killAt(t *testing.T, w *harness.World, file, text, lines string, args ...string) {
	t.Helper()
	console, err := os.Create(filepath.Join(w.Out, "console"))
	must.Succeed(t, err)
	cmd := w.Command("pawl", args...)
	cmd.Stdout, cmd.Stderr = console, console
	stdin, err := cmd.StdinPipe()
	must.Succeed(t, err)
	must.Succeed(t, cmd.Start())
	defer func() {
		must.Succeed(t, cmd.Process.Kill())
		_, _ = cmd.Wait(), console.Close()
		t.Log(read(w.Out, "console"))
	}()
	_, err = io.WriteString(stdin, lines)
	must.Succeed(t, err)
	harness.Eventually(t, text, func() bool { return strings.Contains(read(w.Out, file), text) })
}

func TestDeathAtAnyPromptResumesThereAndPaysNothingTwice(t *testing.T) {
	const sentence = "Implement docs/billing.md"
	for name, again := range map[string][]string{"resume": {"resume"}, "the same command": {"plan", sentence}, "run": {"run"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := usualFiles()
			files["docs/old.md"] = "# Old\n"
			files["replies/1"] = `{"status": "needs_clarification", "questions": ["Which currency?", "How to round?"]}`
			files["replies/2"] = `{"status": "plan_conflict", "message": "Monthly or weekly"}`
			files["replies/last"] = strings.Replace(threeTasks, `0.9}`, `0.9}, {"path": "docs/old.md", "confidence": 0.1}`, 1)
			files["hooks/pre-commit"] = "#!/bin/sh\n[ -d specs/tasks/billing ] || exit 0\n" +
				"[ -f \"$OUT/hook\" ] || { echo held > \"$OUT/hook\"; sleep 600; }\n"
			w := harness.New(t, files)
			w.Git("config", "core.hooksPath", "hooks")

			killAt(t, w, "console", "Which currency?", "", "plan", sentence)
			for _, prompt := range []struct {
				answer, next string
				calls        int
			}{
				{"", "Which currency?", 1},
				{"euros\n", "How to round?", 1},
				{"down\n", "Monthly or weekly", 2},
				{"monthly\n", "Plan from which?", 3},
				{"1\n", "3 tasks from docs/billing.md", 3},
				{"2\n", "is 2 of the 3 tasks", 3},
				{"", "is 2 of the 3 tasks", 3},
			} {
				killAt(t, w, "console", prompt.next, prompt.answer, again...)
				if calls := strings.Count(read(w.Out, "asked"), "\n"); calls != prompt.calls {
					t.Fatalf("%d calls by %q, want %d", calls, prompt.next, prompt.calls)
				}
			}
			killAt(t, w, "hook", "held", "y\n", again...)
			if early := read(w.Out, "built") + read(w.Out, "checked"); early != "" {
				t.Fatalf("ran before the plan had landed: %s", early)
			}

			w.Pawl(0, again...)
			w.Pawl(0, "run")
			w.Pawl(0, "verify")
			if got := w.Git("log", "--format=%s", "main..pawl/specs-tasks"); got != "feat(billing): Make invoice\nfeat(billing): Make money\nchore: Plan billing" {
				t.Errorf("landed:\n%s", got)
			}
			if asked := read(w.Out, "asked"); strings.Count(asked, "\n") != 3 {
				t.Errorf("the planner was called again:\n%s", asked)
			}
		})
	}
}

func TestDeathDuringACallSendsItsKeyAgainWithItsFlags(t *testing.T) {
	t.Parallel()
	files := usualFiles()
	files["pawl.yaml"] = "agents:\n  mine: {kind: command, command: [./agent.sh]}\n"
	files["replies/1"] = "#!/bin/sh\necho held > \"$OUT/call\"; sleep 600\n"
	w := harness.New(t, files)
	killAt(t, w, "call", "held", "Implement docs/billing.md\n", "--agent", "mine", "--no-review")
	w.Pawl(0, "resume", "--yes")
	if asked := strings.Split(read(w.Out, "asked"), "\n"); len(asked) != 3 || asked[0] != asked[1] {
		t.Errorf("calls: %q", asked)
	}
	if status := w.Status(); status.Tally() != "3 of 3 tasks complete, $0.25" {
		t.Error(status.Tally())
	}
}
