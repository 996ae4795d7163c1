package release_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/tools"
)

var agentFlag = flag.String("agent", "", "build and review one task with this `agent` and your own login, which costs money")

const greetingTask = `---
task: 1
status: pending
backpressure: test "$(sh greet.sh Ada)" = "Hello, Ada!"
---

# Add a greeting script

Write greet.sh, a POSIX shell script that prints "Hello, NAME!" for its one argument, NAME.
`

// landOneTask has an agent build and review a small task, with the login that env holds.
func landOneTask(t *testing.T, agent string, env []string) {
	t.Helper()
	w := harness.New(t, map[string]string{
		"specs/tasks/hello/IMPLEMENTATION_PLAN.md": "---\nunit: hello\n---\n\n# Hello\n",
		"specs/tasks/hello/01-greet.md":            greetingTask,
		"pawl.yaml":                                fmt.Sprintf("workspaces: %q\ntimeouts: {implement: 3m, review: 3m}\n", t.TempDir()),
	})
	for key, value := range map[string]string{"user.name": "Test User", "user.email": "user@example.com", "commit.gpgsign": "false"} {
		w.Git("config", key, value)
	}
	out := run(t, w.Dir, env, harness.Binary(t), "run", "--verbose", "--agent", agent)
	t.Log(out)
	expect(t, out, "hello/1 approved", "Complete: 1 of 1")
	expect(t, w.Git("show", "pawl/specs-tasks:greet.sh"), "Hello")
	expect(t, w.Git("log", "-1", "pawl/specs-tasks"), "Pawl-Task: hello/1")
}

func TestARealModelLandsATask(t *testing.T) {
	if *agentFlag == "" {
		t.Skip("needs -agent=NAME, and spends money")
	}
	landOneTask(t, *agentFlag, os.Environ())
}

func TestAScriptedModelLandsTheSameTask(t *testing.T) {
	tools.Require(t, "claude")
	t.Parallel()
	build := modelserver.Steps(modelserver.WriteFile("greet.sh", "echo \"Hello, $1!\"\n"), modelserver.Answer(`{"ok": true}`))
	server := modelserver.Start(t, func(r modelserver.Request) modelserver.Turn {
		if r.Has("changes_requested") {
			return modelserver.Answer(`{"status": "approved", "summary": "It greets.", "findings": []}`)
		}
		return build(r)
	})
	landOneTask(t, "claude", server.Home(t, modelserver.Claude).Env)
}
