package intake_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"pawl/internal/event"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
	"pawl/internal/view"
)

func unitFiles(unit, after string) map[string]string {
	return map[string]string{
		"work/" + unit + "/IMPLEMENTATION_PLAN.md": fmt.Sprintf("---\nunit: %s\ndepends_on: [%s]\n---\n", unit, after),
		"work/" + unit + "/01-task.md":             "---\ntask: 1\nstatus: pending\nbackpressure: test -f " + unit + "\n---\n# Make " + unit + "\n",
	}
}

// The planner says that nothing depends on anything.
func TestWideningServesEveryFormatAndPassesNoStop(t *testing.T) {
	const always = "checks: {task: [test -f agent.sh]}\n"
	units := unitFiles("money", "")
	maps.Copy(units, unitFiles("report", "money"))
	for name, c := range map[string]struct {
		plan, sidecar string
		files         map[string]string
		chain         int
	}{
		"units":    {"work", "work/pawl-deps.yaml", units, 1},
		"spec kit": {"specs/a/tasks.md", "specs/a/tasks.pawl-deps.yaml", map[string]string{"specs/a/tasks.md": "## Phase 1: Setup\n\n- [ ] T001 Make money\n- [ ] T002 Make report\n"}, 1},
		"task master": {"tasks.json", "tasks.pawl-deps.yaml", map[string]string{"tasks.json": `{"master": {"tasks": [
			{"id": 1, "title": "Make money", "status": "pending", "dependencies": []},
			{"id": 2, "title": "Make report", "status": "pending", "dependencies": [1]}]}}`}, 1},
		"ralph": {"prd.json", "prd.pawl-deps.yaml", map[string]string{"prd.json": `{"userStories": [
			{"id": "US-1", "title": "Make money", "priority": 1, "passes": false},
			{"id": "US-2", "title": "Make report", "priority": 2, "passes": false}]}`}, 1},
		"inline": {"pawl.yaml", "pawl.pawl-deps.yaml", map[string]string{
			"pawl.yaml": settings + always + "tasks: [{id: a, goal: Make money}, {id: b, goal: Make report, depends_on: [a]}]\n"}, 1},
		"queue with a stop": {"v1", "v1/pawl-deps.yaml", map[string]string{
			"v1/tasks/order.json": `{"todo": [{"task": "a.md"}, {"task": "b.md"}, {"stop": "look", "message": "Look"}, {"task": "c.md"}], "done": []}`,
			"v1/tasks/a.md":       "# Make money\n", "v1/tasks/b.md": "# Make report\n", "v1/tasks/c.md": "# Make tax\n"}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := usualFiles()
			files["pawl.yaml"] += always
			maps.Copy(files, c.files)
			w := harness.New(t, files)
			forecast := func() (f view.Forecast) {
				must.Succeed(t, json.Unmarshal([]byte(w.Pawl(0, "run", c.plan, "--dry-run", "--json")), &f))
				return f
			}
			before := forecast()
			var tasks []event.ProposedTask
			for _, wave := range before.Waves {
				tasks = append(tasks, event.ProposedTask{ID: wave[0].ID})
			}
			listed, err := json.Marshal(tasks)
			must.Succeed(t, err)
			w.Write("replies/last", `{"status": "proposed_tasks", "derived_tasks": `+string(listed)+"}")
			w.Commit("Answer")

			w.Pawl(0, "plan", "--yes", "--widen", c.plan)
			if changed := w.Git("diff", "--name-only", "main", string(w.Status().Branch)); changed != c.sidecar {
				t.Errorf("committed %q", changed)
			}
			if after := forecast(); len(after.Critical) != c.chain || len(before.Critical) != c.chain+1 {
				t.Errorf("the longest chain went from %q to %q", before.Critical, after.Critical)
			}
			if _, console := w.Start("run", c.plan).End(); !strings.Contains(console, " 2 of ") || strings.Contains(read(w.Out, "built"), "tax") {
				t.Errorf("the run:\n%s", console)
			}
		})
	}
}
