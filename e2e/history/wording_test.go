package history_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

// Each plan has two tasks. The first is to "paint it red", and the second to "wash it well".
var twoTaskPlans = map[string]struct {
	path  string
	files map[string]string
}{
	"units": {"specs/tasks", map[string]string{
		"specs/tasks/a/IMPLEMENTATION_PLAN.md": "---\nunit: a\n---\n",
		"specs/tasks/a/01-a.md":                "---\ntask: 1\nstatus: pending\nbackpressure: 'true'\n---\n# One\npaint it red\n",
		"specs/tasks/a/02-b.md":                "---\ntask: 2\nstatus: pending\nbackpressure: 'true'\n---\n# Two\nwash it well\n",
	}},
	"queue": {"q", map[string]string{
		"q/order.json": `{"todo": [{"task": "a.md"}, {"task": "b.md"}], "done": []}`,
		"q/a.md":       "# One\npaint it red\n",
		"q/b.md":       "# Two\nwash it well\n",
	}},
	"queue with folders": {"q", map[string]string{
		"q/order.json":   `{"tasks": [{"task": "a.md"}, {"task": "b.md"}]}`,
		"q/pending/a.md": "# One\nA line that stays as it is, and so does not hide the move.\npaint it red\n",
		"q/pending/b.md": "# Two\nwash it well\n",
	}},
	"task master": {"tasks.json", map[string]string{"tasks.json": `{"tasks": [
		{"id": 1, "title": "One", "details": "paint it red", "status": "pending"},
		{"id": 2, "title": "Two", "status": "pending", "subtasks": [{"id": 1, "title": "wash it well", "status": "pending"}]}]}`,
	}},
	"headings": {"PLAN.md", map[string]string{
		"PLAN.md": "# Plan\n\n### Task 1: One\n- [ ] paint it red\n\n### Task 2: Two\n- [ ] wash it well\n",
	}},
	"bare checklist": {"PLAN.md", map[string]string{"PLAN.md": "- [ ] One\n  paint it red\n- [ ] wash it well\n"}},
	"inline": {"pawl.yaml", map[string]string{"pawl.yaml": `tasks:
- {id: one, title: One, goal: "paint it red"}
- {id: two, title: Two, goal: "wash it well"}
`}},
}

func TestARewordedTaskIsBuiltAgainAndARewrappedOneIsNot(t *testing.T) {
	t.Parallel()
	for name, c := range twoTaskPlans {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t, map[string]string{"agent": harness.StandIn + "echo >> log-$name\n"})
			write := func(edits ...string) {
				settings := "checks: {task: ['true']}\n" + harness.StandInSettings("./agent", false)
				w.Write("pawl.yaml", settings)
				for file, text := range c.files {
					if file == "pawl.yaml" {
						text += settings
					}
					w.Write(file, strings.NewReplacer(edits...).Replace(text))
				}
				w.Commit("Write the plan")
			}
			builds := func() int {
				return strings.Count(string(must.Get(os.ReadFile(filepath.Join(w.Out, "builder")))), "\n")
			}
			wrapped := "wash it\r\n  well"
			if strings.HasSuffix(c.path, ".json") {
				wrapped = `wash it\r\n  well`
			}
			write()
			w.Pawl(0, "run", c.path)
			write("red", "blue", "wash it well", wrapped)
			w.Pawl(0, "run", c.path, "--merge")
			must.Equal(t, builds(), 3)
			prompts := must.Get(filepath.Glob(filepath.Join(w.Out, "builder.*")))
			must.Equal(t, slices.ContainsFunc(prompts, func(file string) bool {
				return strings.Contains(string(must.Get(os.ReadFile(file))), "paint it blue")
			}), true)
			w.Pawl(0, "verify")
			w.Pawl(0, "run", c.path)
			must.Equal(t, builds(), 3)

			if c.path == "pawl.yaml" { // which has no marks, so pawl remembers what was merged
				write("red", "green")
				w.Pawl(0, "run", c.path)
				must.Equal(t, builds(), 4)
			}
		})
	}
}
