package plans_test

import (
	"bufio"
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

// doubtedPlan has steps that pawl reads as its tasks, and a list beside them that looks like work too.
const doubtedPlan = "# Plan\n## Step 1: Set up ✅\n## Step 2: Greet \x1b[31m\n## Next steps\n- Add a manual\n- Add a logo\n"

const endOfInput = "\x04"

// doubtedWorld has doubtedPlan in PLAN.md and outside the repository, and a planner that proposes one task.
func doubtedWorld(t *testing.T) *harness.World {
	t.Helper()
	all := files{"PLAN.md": doubtedPlan, "pawl.yaml": "checks: {task: ['true']}\n"}.withAgent()
	all["replay.yaml"] = "- role: planner\n  prompt_contains: PLAN.md\n" +
		"  reply: {status: proposed_tasks, derived_tasks: [{id: manual, title: Add a manual}]}\n" + all["replay.yaml"]
	w := harness.New(t, all)
	w.Write("../PLAN.md", doubtedPlan)
	return w
}

func TestADoubtedPlanIsShownBeforeAnythingIsBuilt(t *testing.T) {
	t.Parallel()
	w := doubtedWorld(t)
	must.Match(t, "doubted", validate(t, w).Doubted, true)

	for _, typed := range []string{"0\n", "\nn\n", endOfInput} {
		code, shown := atTerminal(t, w, typed, "run", "--plain")
		must.Match(t, shown, code, 2)
		must.Contain(t, shown, "It would build 1 task, and takes 1 more for done", "line 3    Step 2: Greet",
			`PLAN.md:4: warning: no task covers "Next steps"`)
		must.Lack(t, shown, "\x1b[31m")
	}
	must.Match(t, "branches after declining", w.Git("branch", "--list", "pawl/*"), "")

	code, shown := atTerminal(t, w, "y\n", "run", "--plain")
	must.Match(t, shown, code, 0)
	must.Contain(t, w.Git("log", "-1", "--format=%s", "pawl/plan"), "Step 2: Greet")

	code, shown = atTerminal(t, w, endOfInput, "run", "--plain")
	must.Match(t, shown, code, 0)
	must.Lack(t, shown, "Build as listed?")
}

func TestADoubtedPlanCanGoToThePlanner(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"PLAN.md", "../PLAN.md"} {
		w := doubtedWorld(t)
		code, shown := atTerminal(t, w, "p\ny\n", "run", "--plain", path)
		must.Match(t, shown, code, 0)
		must.Match(t, "branches", w.Git("branch", "--list", "pawl/*"), "pawl/specs-tasks")
		must.Contain(t, w.Git("log", "-1", "--format=%s", "pawl/specs-tasks"), "Add a manual")
	}
}

func TestTheSameCommandGoesOnWithThePlannersTasks(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"PLAN.md", "../PLAN.md"} {
		w := doubtedWorld(t)
		code, shown := atTerminal(t, w, "p\n"+endOfInput, "run", "--plain", path)
		must.Match(t, shown, code, 3)

		code, shown = atTerminal(t, w, "y\n", "run", "--plain", path)
		must.Match(t, shown, code, 0)
		must.Lack(t, shown, "Build as listed?", "Asking the planner")

		w.Pawl(0, "run", path)
		w.Pawl(2, "run", path, "--branch", "other")
		must.Match(t, "branches", w.Git("branch", "--list", "pawl/*", "other"), "pawl/specs-tasks")

		w.Git("branch", "-D", "pawl/specs-tasks")
		_, shown = atTerminal(t, w, "0\n", "run", "--plain", path)
		must.Contain(t, shown, "Build as listed?", "Cancelled")
	}
}

func TestTheQuestionOffersNoPlannerIfThereIsNone(t *testing.T) {
	t.Parallel()
	w := doubtedWorld(t)
	w.Pawl(0, "config", "set", "roles.planner", "none")
	code, shown := atTerminal(t, w, "p\n0\n", "run", "--plain")
	must.Match(t, shown, code, 2)
	must.Match(t, "times asked", strings.Count(shown, "Build as listed? (y, 0 cancels)"), 2)
}

func TestAnInterruptAtTheQuestionExits130(t *testing.T) {
	t.Parallel()
	cmd := doubtedWorld(t).Command("pawl", "run", "--plain")
	terminal := must.Get(pty.Start(cmd))
	defer func() { _ = terminal.Close() }()
	screen := bufio.NewReader(terminal)
	for shown := ""; !strings.HasSuffix(shown, "Build as listed?"); {
		text, err := screen.ReadString('?')
		must.Succeed(t, err)
		shown = text
	}
	const interrupt = "\x03"
	must.Get(io.WriteString(terminal, interrupt))
	// Reading ends in an error on Linux, once the program has gone.
	shown, _ := io.ReadAll(screen)
	_ = cmd.Wait()
	must.Match(t, string(shown), cmd.ProcessState.ExitCode(), 130)
}

func TestADoubtedPlanIsBuiltUnaskedIfTheCommandDecides(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"--plain", "--yes"}, {"--json"}, {"--plain", "--task", "step-2-greet"}} {
		code, shown := atTerminal(t, doubtedWorld(t), "0\n", append([]string{"run"}, flags...)...)
		must.Match(t, shown, code, 0)
		must.Contain(t, shown, "no task covers")
	}
	doubtedWorld(t).Pawl(0, "run")
}
