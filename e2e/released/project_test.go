package released_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pawl/internal/testkit/githubstub"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

const runBranch = "pawl/specs-tasks"

const settings = `agents:
  mine: {kind: command, command: [./agent.sh]}
roles: {builder: mine}
jobs: 1
pull_requests: {poll: 10ms}
`

// agent notes each call, which costs a dollar. A builder adds a line to a file named after its task, and a reviewer
// approves, unless project.instruct has left other orders.
const agent = `#!/bin/sh
name=$(echo "$PAWL_TASK" | tr /: --)
echo "$PAWL_ROLE $PAWL_TASK" >>"$OUT/calls"
reply() { echo "{$1, \"cost_usd\": 1}"; exit; }
hang() { touch "$OUT/hanging"; sleep 600; }
if [ -f "$OUT/orders-$PAWL_ROLE" ]; then . "$OUT/orders-$PAWL_ROLE"; fi
if [ "$PAWL_ROLE" = reviewer ]; then reply '"status": "approved"'; fi
echo built >>"$name"
reply '"ok": true'
`

// project is a repository whose origin is on a stand-in for GitHub.
type project struct {
	*harness.World
	hub *githubstub.Server
	t   *testing.T
}

func newProject(t *testing.T, files map[string]string) *project {
	p := &project{World: harness.New(t, files), hub: githubstub.Start(t), t: t}
	p.hub.SetCI(func(string) []githubstub.Check { return []githubstub.Check{{Name: "test", Result: "success"}} })
	p.Env = append(p.Env, p.hub.Env()...)
	p.Git("remote", "add", "origin", p.hub.Dir)
	return p
}

// withUnits gives the files of a project with one task in each unit. A unit is written "name" or "name:dependency".
func withUnits(units ...string) map[string]string {
	files := map[string]string{"pawl.yaml": settings, "agent.sh": agent}
	for _, unit := range units {
		name, dependency, _ := strings.Cut(unit, ":")
		files[unitFile(name)] = unitText(name, dependency)
		files[taskFile(name)] = taskText(name, "Write the file.")
	}
	return files
}

func unitFile(unit string) string { return "specs/tasks/" + unit + "/IMPLEMENTATION_PLAN.md" }

func unitText(unit, dependency string) string {
	return fmt.Sprintf("---\nunit: %s\ndepends_on: [%s]\n---\n", unit, dependency)
}

func taskFile(unit string) string { return "specs/tasks/" + unit + "/01-task.md" }

func taskText(unit, body string) string {
	const format = "---\ntask: 1\nstatus: pending\nbackpressure: test -f %s-1\n---\n\n# Build %[1]s\n\n%s\n"
	return fmt.Sprintf(format, unit, body)
}

// instruct has the agent run some shell first, whenever it has this role. A fixture does not keep it.
func (p *project) instruct(role, shell string) {
	must.Succeed(p.t, os.WriteFile(filepath.Join(p.Out, "orders-"+role), []byte(shell+"\n"), 0o644))
}

// settleCIQuickly shortens a wait for which the released build had no setting.
func (p *project) settleCIQuickly() {
	p.Write("pawl.yaml", strings.Replace(settings, "{poll:", "{ci_settle: 20ms, poll:", 1))
}

// runUntilAgentHangs starts a run, and returns while it waits for an agent that was told to hang.
func (p *project) runUntilAgentHangs() *harness.Started {
	run := p.Start("run")
	harness.Eventually(p.t, "the agent hangs", func() bool {
		_, err := os.Stat(filepath.Join(p.Out, "hanging"))
		return err == nil
	})
	return run
}

// calls lists the agent's calls as "role task", sorted.
func (p *project) calls() []string {
	text, err := os.ReadFile(filepath.Join(p.Out, "calls"))
	if os.IsNotExist(err) {
		return nil
	}
	must.Succeed(p.t, err)
	return slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(string(text)), "\n")))
}

func (p *project) contains(text string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// filesIn reads every regular file under dir, by its relative path.
func filesIn(dir string) map[string]string {
	files, fsys := map[string]string{}, os.DirFS(dir)
	must.Do(fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = string(must.Get(fs.ReadFile(fsys, name)))
		}
		return err
	}))
	return files
}
