package fleet_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pawl/internal/plan"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/workload"
)

const branch = "pawl/specs-tasks"

// agent notes its calls in $OUT. A test's script, which may exit, goes in at %s.
const agent = `#!/bin/sh
name=$(printf %%s "$PAWL_TASK" | tr / -)
await() { until [ -e "$OUT/$1" ]; do echo waiting; sleep 0.05; done; }
reply() { printf '%%s\n' "$1"; exit; }
echo "$PAWL_TASK $WORKER" >> "$OUT/$PAWL_ROLE"
%s
[ "$PAWL_ROLE" = reviewer ] && reply '{"status": "approved"}'
echo "$name" > "$name"
echo "$PAWL_TASK $WORKER" >> "$OUT/built"
reply '{"ok": true, "cost_usd": 0.25}'
`

// project is a coordinator's checkout, and the remote that its workers clone.
type project struct {
	*harness.World
	t                      testing.TB
	address, queue, remote string
}

func fileCheck(id plan.TaskID) string { return "test -f " + strings.ReplaceAll(string(id), "/", "-") }

// oneTask is a plan whose only task is unit-1/1.
func oneTask() map[string][]byte { return workload.Layers(1, 1).Files(fileCheck) }

// newProject has pawl.yaml uncommitted, as the coordinator's alone.
func newProject(t testing.TB, address string, files map[string][]byte, script, settings string) *project {
	t.Helper()
	files["agent.sh"] = fmt.Appendf(nil, agent, script)
	files[".gitignore"] = []byte("pawl.yaml\n.env\n")
	p := &project{World: newWorld(t, files), t: t, address: address, queue: rand.Text()}
	p.remote = filepath.Join(filepath.Dir(p.Dir), "remote.git")
	p.Git("clone", "--quiet", "--bare", "--template=", ".", p.remote)
	p.Git("remote", "add", "origin", p.remote)
	p.Env = append(p.Env, "WORKER=here")
	p.configure(settings)
	return p
}

func newWorld(t testing.TB, files map[string][]byte) *harness.World {
	t.Helper()
	second := harness.Build(t, "./cmd/pawl-fleet")
	w := harness.New(t, files)
	w.Env = append(w.Env, "PATH="+filepath.Dir(second)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return w
}

func (p *project) configure(settings string) {
	if !strings.Contains(settings, "roles:") {
		settings += "\nroles: {builder: mine, reviewer: none}"
	}
	if !strings.Contains(settings, "agents:") {
		settings += "\nagents: {mine: {kind: command, command: [./agent.sh]}}"
	}
	if !strings.Contains(settings, "fleet:") {
		settings += "\n" + p.fleetSection("")
	}
	p.Write("pawl.yaml", fmt.Sprintf("sandbox: {writable: [%q]}\n%s\n", p.Out, settings))
}

func (p *project) fleetSection(more string) string {
	return fmt.Sprintf("fleet: {address: %q, task_queue: %s, %s}", p.address, p.queue, more)
}

// machine is a worker's own home and clone.
type machine struct {
	*harness.World
	name string
}

func (p *project) newMachine(name string) *machine {
	p.t.Helper()
	m := &machine{World: newWorld(p.t, map[string][]byte{}), name: name}
	m.Git("remote", "add", "origin", p.remote)
	m.Git("fetch", "--quiet", "origin")
	m.Git("reset", "--quiet", "--hard", "origin/main")
	m.Write("pawl.yaml", p.fleetSection(""))
	m.Env = append(m.Env, "OUT="+p.Out, "WORKER="+name)
	return m
}

func (m *machine) serve(flags ...string) *harness.Started {
	worker := m.Start(append([]string{"worker", "--name", m.name}, flags...)...)
	worker.Await("msg=ready")
	return worker
}

// noted gives the lines that the agents have put in a file of $OUT.
func (p *project) noted(name string) []string {
	text, _ := os.ReadFile(filepath.Join(p.Out, name))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

func (p *project) awaitNoted(name string, lines int) {
	p.t.Helper()
	harness.Eventually(p.t, fmt.Sprintf("%s has %d lines", name, lines), func() bool { return len(p.noted(name)) >= lines })
}

func (p *project) expectNoted(name string, want ...string) {
	p.t.Helper()
	if got := p.noted(name); !slices.Equal(got, want) {
		p.t.Errorf("%s has %q, want %q", name, got, want)
	}
}

// release lets the agents that await this name go on.
func (p *project) release(name string) {
	p.t.Helper()
	if err := os.WriteFile(filepath.Join(p.Out, name), nil, 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) landedFile(name string) string { return p.Git("show", branch+":"+name) }

// expectLanded requires one commit for each task, a record that verifies and a remote with nothing left on it.
func (p *project) expectLanded(tasks int) {
	p.t.Helper()
	landed := strings.Fields(p.Git("log", "--format=%(trailers:key=Pawl-Task,valueonly)", "main.."+branch))
	slices.Sort(landed)
	if all := len(landed); all != tasks || len(slices.Compact(landed)) != tasks {
		p.t.Errorf("landed %q, want %d tasks once each", landed, tasks)
	}
	p.Pawl(0, "verify")
	p.expectCleanRemote()
}

func (p *project) expectCleanRemote() {
	p.t.Helper()
	if refs := p.Git("-C", p.remote, "for-each-ref", "--format=%(refname)"); refs != "refs/heads/main" {
		p.t.Errorf("the remote has:\n%s", refs)
	}
}

func expectText(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in:\n%.3000s", pattern, text)
		}
	}
}
