// Package term_test drives the real binary in a terminal.
package term_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/workload"
)

const (
	ctrlC      = "\x03"
	fullScreen = "\x1b[?1049h"
	// held is a builder that works until the test releases it.
	held       = `- {role: builder, write: {store.txt: "kept\n"}, reply: {ok: true}, run: 'until test -e "$OUT/release"; do sleep 0.05; done'}` + "\n"
	heldAction = "run until test"
	// asks is a builder that needs an answer first.
	asks = `- {prompt_contains: "The answer: sqlite", write: {store.txt: "kept\n"}, reply: {ok: true}}
- {role: builder, write: {draft.txt: "drafted\n"}, reply: {ok: false, question: "Which database?"}}
`
)

// project has units of independent tasks, starting with unit-1/1.
func project(t testing.TB, fixture string, units, tasks int) *harness.World {
	files := workload.Layers(units, tasks).Files(func(plan.TaskID) string { return "test -f store.txt" })
	files["agent.yaml"] = []byte(fixture)
	files["pawl.yaml"] = []byte("agents:\n  fake: {kind: scripted, command: [agent.yaml]}\nroles: {builder: fake, reviewer: none}\n")
	return harness.New(t, files)
}

func oneTask(t *testing.T, fixture string) *harness.World {
	t.Parallel()
	return project(t, fixture, 1, 1)
}

func release(t *testing.T, w *harness.World) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(w.Out, "release"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestAQuestionIsAnsweredOnTheScreenAndTheRunGoesOn(t *testing.T) {
	tm := open(t, oneTask(t, asks).Command("pawl"))
	tm.await("waiting for you", "Which database?")
	tm.press("d")
	tm.await("+drafted")
	tm.press("asqlite\r")
	tm.expect(0, "1 task of specs/tasks to do", "needs you: Which database?", "✓ unit-1/1", "Complete: 1 of 1", "pawl merge")
}

func TestLeavingARunThatOnlyWaitsExitsAsWaiting(t *testing.T) {
	w := oneTask(t, asks)
	for _, key := range []string{"q", ctrlC} {
		tm := open(t, w.Command("pawl"))
		tm.await("waiting for you")
		tm.press(key)
		tm.expect(3, "Waiting for you", "pawl answer unit-1/1 TEXT")
	}
}

func TestCtrlCAndSignalsStopWorkInOrder(t *testing.T) {
	w := oneTask(t, held)
	for _, stop := range []func(*terminal){
		func(tm *terminal) { tm.press(ctrlC) },
		func(tm *terminal) { _ = tm.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		tm := open(t, w.Command("pawl"))
		tm.await("Working", heldAction)
		stop(tm)
		tm.expect(130, "Stopped", "`pawl resume` goes on")
	}
	release(t, w)
	w.Pawl(0, "resume")
}

func TestTheRunGoesOnInLinesWhenTheScreenIsClosed(t *testing.T) {
	w := oneTask(t, held)
	tm := open(t, w.Command("pawl"))
	tm.await(heldAction)
	tm.press("q")
	tm.await("The run goes on.")
	release(t, w)
	tm.expect(0, "▶ unit-1/1", "✓ unit-1/1")
}

func TestTheRunGoesOnInLinesWhenTheScreenFails(t *testing.T) {
	w := oneTask(t, held)
	tm := open(t, w.Command("pawl"))
	tm.await(heldAction)
	// The run keeps its ledger open, while the screen looks for it by name.
	ledger := filepath.Join(w.Dir, ".git/pawl/runs", string(w.Status().Run), "ledger.ndjson")
	if err := os.Rename(ledger, ledger+".moved"); err != nil {
		t.Fatal(err)
	}
	tm.await("The terminal UI has closed")
	release(t, w)
	tm.expect(0, "✓ unit-1/1", "Complete")
}

func TestWatchingFromAnotherTerminalStopsNothing(t *testing.T) {
	w := oneTask(t, held)
	run := w.Start("run")
	harness.Eventually(t, "the run is going", func() bool { return w.Status().State == event.RunRunning })
	left := open(t, w.Command("pawl", "status", "--watch"))
	left.await(heldAction)
	left.press(ctrlC)
	left.expect(0, "goes on: 0 of 1 task complete")

	stays := open(t, w.Command("pawl", "status", "--watch"))
	piped := open(t, w.Command("sh", "-c", "pawl status --watch | cat"))
	objects := open(t, w.Command("pawl", "status", "--watch", "--json"))
	stays.await(heldAction)
	piped.await("▶ unit-1/1")
	objects.await(`"type":"started"`)
	release(t, w)
	run.Expect(0)
	stays.expect(0, "Complete: 1 of 1")
	piped.expect(0, "✓ unit-1/1", "Complete: 1 of 1")
	objects.expect(0, `{"type":"summary"`)
	if out := w.Pawl(0, "status", "--watch"); !strings.Contains(out, "is complete") {
		t.Errorf("watching a run that has ended gave:\n%s", out)
	}
}

func TestLinesAreKeptWhereAScreenIsNotWanted(t *testing.T) {
	w := oneTask(t, asks)
	for _, command := range []string{
		"pawl --plain", "pawl --json", "pawl --verbose", "TERM=dumb pawl", "pawl </dev/null", "set -m; pawl & wait $!",
	} {
		tm := open(t, w.Command("bash", "-c", command))
		if tm.expect(3, "Which database?"); strings.Contains(tm.bytes(), fullScreen) {
			t.Errorf("%s took the screen", command)
		}
	}
}

func TestAQuestionBeforeTheRunIsAskedInLines(t *testing.T) {
	w := oneTask(t, asks)
	w.Write("specs/tasks/unit-1/IMPLEMENTATION_PLAN.md", "---\nunit: unit-1\n---\n\n# Edited\n")
	tm := open(t, w.Command("pawl"))
	tm.await("Run that now? [y/N]")
	tm.press("y\r")
	tm.await("waiting for you")
	tm.press("q")
	tm.expect(3, "Run that now? [y/N] y")
}

func TestItFollowsAResizeAndHeedsNoColor(t *testing.T) {
	w := oneTask(t, asks)
	colour := regexp.MustCompile(`\x1b\[([0-9]+;)*[39][0-8](;[0-9]+)*m`)
	for _, noColor := range []string{"", "1"} {
		tm := open(t, w.Command("pawl"), "NO_COLOR="+noColor)
		tm.await("waiting for you")
		tm.resize(120, 30)
		tm.await("Needs you 1 " + strings.Repeat("─", 106))
		tm.press("q")
		if tm.expect(3); colour.MatchString(tm.bytes()) != (noColor == "") {
			t.Errorf("with NO_COLOR=%s it wrote %q", noColor, tm.bytes())
		}
	}
}

func TestSecretsAreHiddenAndTitlesStayText(t *testing.T) {
	const secret = "tok-0123456789abcdef"
	w := oneTask(t, fmt.Sprintf(`- {role: builder, say: "I found %s", write: {env.txt: "key=%[1]s"}, reply: {ok: false, question: "Use %[1]s?\e]0;owned\a"}}`, secret))
	w.Write("specs/tasks/unit-1/01-task.md", "---\ntask: 1\nstatus: pending\nbackpressure: \"true\"\n---\n\n# -$(id) 日本語 \x1b]0;owned\a\n")
	w.Commit("Retitle")
	tm := open(t, w.Command("pawl"), "DEPLOY_TOKEN="+secret)
	tm.await("waiting for you", "-$(id) 日本語")
	for key, text := range map[string]string{"t": "I found", "d": "+key=", "w": "What holds it"} {
		tm.press(key)
		tm.await(text)
	}
	tm.press(ctrlC)
	if tm.expect(3); strings.Contains(tm.bytes(), secret) || strings.Contains(tm.bytes(), "\x1b]0;") {
		t.Errorf("it wrote %q", tm.bytes())
	}
}

func TestTheDemoLeavesItsStoryAndSaysThatItWasScripted(t *testing.T) {
	tm := open(t, oneTask(t, asks).Command("pawl", "demo"))
	tm.await("Working", "scripted")
	tm.expect(0, "✓ cli/2", "Complete: 8 of 8", "The agent was scripted")
	if _, after, _ := strings.Cut(tm.bytes(), "\x1b[?1049l"); !strings.Contains(after, "escalating to") {
		t.Errorf("the story is not left on the terminal:\n%s", after)
	}
}

// BenchmarkIdleScreen reports the share of a core that a screen of 1,000 tasks
// takes while its agents are silent, start-up included.
func BenchmarkIdleScreen(b *testing.B) {
	const watchFor = 30 * time.Second
	w := project(b, "- {role: builder, attempt: 1, task: unit-1/1, reply: {ok: false, reason: stuck}}\n- {role: builder, sleep: 10m, reply: {ok: true}}\n", 20, 50)
	w.Start("run")
	harness.Eventually(b, "a build has been timed", func() bool { return w.Status().Tasks[0].Attempts > 1 })
	var used, watched time.Duration
	for b.Loop() {
		tm := open(b, w.Command("pawl", "status", "--watch"))
		tm.await("0/1000 done", "left")
		time.Sleep(watchFor)
		tm.press("q")
		tm.expect(0)
		used, watched = used+tm.cmd.ProcessState.UserTime()+tm.cmd.ProcessState.SystemTime(), watched+watchFor
	}
	b.ReportMetric(100*used.Seconds()/watched.Seconds(), "%core")
}
