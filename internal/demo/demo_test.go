package demo

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pawl/internal/agent"
	"pawl/internal/agent/scripted"
	"pawl/internal/config"
	"pawl/internal/discovery"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/proc"
	"pawl/internal/spec"
	"pawl/internal/testkit/must"
)

// replay is a copy of the demo that a test drives by hand.
type replay struct {
	t     *testing.T
	dir   string
	agent agent.Agent
	tasks map[plan.TaskID]plan.Task
}

func newReplay(t *testing.T) *replay {
	r := &replay{t: t, dir: t.TempDir(), tasks: map[plan.TaskID]plan.Task{}}
	must.Succeed(t, os.CopyFS(r.dir, Files()))
	settings, problems := config.Load(r.dir)
	graph, planProblems := discovery.Graph(Files(), "specs/tasks")
	if problems = append(problems, planProblems...); len(problems) > 0 {
		t.Fatal(problems)
	}
	for _, task := range graph.Tasks {
		r.tasks[task.ID] = task
	}
	sleepless := regexp.MustCompile(`(?m)^  sleep: .*\n`).ReplaceAll(r.read("demo-agent.yaml"), nil)
	must.Succeed(t, os.WriteFile(filepath.Join(r.dir, "demo-agent.yaml"), sleepless, 0o600))
	var err error
	r.agent, err = scripted.New(settings.AgentSpec(settings.Roles.Builder, r.dir))
	must.Succeed(t, err)
	return r
}

func (r *replay) read(name string) []byte {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	must.Succeed(r.t, err)
	return content
}

// Start makes a replay the host of its own commands.
func (r *replay) Start(ctx context.Context, cmd proc.Command) (proc.Process, error) {
	cmd.Dir = r.dir
	return proc.Direct.Start(ctx, cmd)
}

func (r *replay) ask(call agent.Call, want event.Verdict) {
	r.t.Helper()
	call.Host, call.Dir, call.Stream, call.Report = r, r.dir, io.Discard, func(agent.Activity) {}
	if outcome := r.agent.Call(r.t.Context(), call); outcome.Reply.Verdict != want {
		r.t.Fatalf("%s, %s: want %s, got %+v, fault %+v", call.Task, call.Action, want, outcome.Reply, outcome.Fault)
	}
}

func (r *replay) build(task plan.TaskID, attempt int) {
	r.t.Helper()
	r.ask(agent.Call{Task: task, Role: event.Builder, Action: event.Implement, Attempt: attempt, Round: 1}, event.Built)
}

func (r *replay) rework(task plan.TaskID, why string) {
	r.t.Helper()
	r.ask(agent.Call{Task: task, Role: event.Builder, Action: event.ImplementChanges, Attempt: 1, Prompt: why}, event.Built)
}

func (r *replay) review(task plan.TaskID, round int, want event.Verdict) {
	r.t.Helper()
	r.ask(agent.Call{Task: task, Role: event.Reviewer, Action: event.Review, Attempt: 1, Round: round}, want)
}

func (r *replay) check(task plan.TaskID, wantPass bool) {
	r.t.Helper()
	cmd := exec.Command("sh", "-c", r.tasks[task].Checks[0])
	cmd.Dir = r.dir
	if output, err := cmd.CombinedOutput(); (err == nil) != wantPass {
		r.t.Fatalf("the check of %s: want a pass: %v; got %v\n%s", task, wantPass, err, output)
	}
}

func TestEachCheckFailsBeforeItsTaskAndPassesAfter(t *testing.T) {
	r := newReplay(t)
	first := func(task plan.TaskID, passes bool) {
		t.Helper()
		r.check(task, false)
		r.build(task, 1)
		r.check(task, passes)
	}

	first("entries/2", true)
	first("money/1", true)
	r.check("entries/2", false)
	r.rework("entries/2", "rejected at the gate")

	first("money/2", false)
	r.build("money/2", 2)

	first("entries/1", true)
	r.review("entries/1", 1, event.ChangesRequested)
	r.rework("entries/1", "the reviewer's findings")

	for _, task := range []plan.TaskID{"money/3", "entries/3", "cli/1", "cli/2"} {
		first(task, true)
	}
	for task := range r.tasks {
		r.check(task, true)
		r.review(task, 2, event.Approved)
	}
}

func TestTheReviewerFindsARealFault(t *testing.T) {
	fixed, r := newReplay(t), newReplay(t)
	fixed.rework("entries/1", "")
	r.build("entries/1", 1)
	must.Succeed(t, os.WriteFile(filepath.Join(r.dir, "tests/entries.sh"), fixed.read("tests/entries.sh"), 0o600))
	r.check("entries/1", false)
}

func TestTheRenameLandsInEitherOrder(t *testing.T) {
	r := newReplay(t)
	r.build("entries/2", 1)
	r.rework("money/1", "rejected at the gate")
	r.check("entries/2", true)

	r = newReplay(t)
	r.build("money/1", 1)
	r.build("entries/2", 2)
	r.check("entries/2", true)
}

func TestSpecUpkeepStaysInItsSections(t *testing.T) {
	r := newReplay(t)
	before := r.read("SPEC.md")
	for task := range r.tasks {
		r.ask(agent.Call{Task: task, Role: event.SpecMaintainer, Action: event.UpdateSpec}, event.SpecUpdated)
	}
	after := r.read("SPEC.md")
	allowed, _ := spec.Split(before, after)
	if got := string(spec.Apply(before, allowed)); got != string(after) || strings.Contains(got, "planned") || strings.Count(got, "is done.") != len(r.tasks) {
		t.Errorf("the allowed edits give:\n%s", got)
	}
}
