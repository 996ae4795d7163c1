// Package scene sets up small projects for tests of what goes wrong: a few
// independent tasks, and an agent that is a few lines of shell or the real Claude Code.
package scene

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/tools"
)

// Branch is where a scene's work lands.
const Branch = "pawl/specs-tasks"

// prelude comes before each agent's script.
const prelude = `#!/bin/sh
unit=${PAWL_TASK%/*}
echo "$PAWL_ROLE $PAWL_TASK $PAWL_ATTEMPT" >> "$OUT/calls"
await() { until [ -e "$OUT/$1" ]; do [ -d "$OUT" ] || exit; sleep 0.05; done; }
tell() { echo "$2" > "$OUT/$1.tmp" && mv "$OUT/$1.tmp" "$OUT/$1"; }
first() { mkdir "$OUT/first-$1" 2>/dev/null; }
`

// Scene describes a project.
type Scene struct {
	// Agent is the script of the agent `mine`. It has $unit, and the functions
	// `await NAME`, `tell NAME [TEXT]` and `first NAME`, which is true once.
	Agent string
	// Config is added to pawl.yaml. Unless it says otherwise, `mine` builds and nobody reviews.
	Config string
	// Checks makes the tasks a/1, b/1 and so on. An empty check, or none, asks for a file named after the unit.
	Checks []string
	Files  map[string]string
}

// Project is a scene, set up.
type Project struct {
	*harness.World
	t *testing.T
}

// Main runs a package's tests, more of them at once than there are cores: most of their time is spent waiting.
func Main(m *testing.M) {
	_ = flag.Set("test.parallel", "6")
	m.Run()
}

// New commits a scene to a new repository, and makes the test parallel.
func New(t *testing.T, s Scene) *Project {
	t.Helper()
	t.Parallel()
	files := map[string]string{"agent.sh": prelude + s.Agent + "\n", "pawl.yaml": Config(s.Config)}
	if len(s.Checks) == 0 {
		s.Checks = []string{""}
	}
	for i, check := range s.Checks {
		unit := string(rune('a' + i))
		if check == "" {
			check = "test -f " + unit
		}
		files["specs/tasks/"+unit+"/IMPLEMENTATION_PLAN.md"] = "---\nunit: " + unit + "\n---\n"
		files["specs/tasks/"+unit+"/01-task.md"] = fmt.Sprintf("---\ntask: 1\nstatus: pending\nbackpressure: %q\n---\n\n# Make %s\n", check, unit)
	}
	maps.Copy(files, s.Files)
	return &Project{harness.New(t, files), t}
}

// Config gives a pawl.yaml: text, and the scene's defaults for what it leaves out.
func Config(text string) string {
	if !strings.Contains(text, "agents:") {
		text += "\nagents: {mine: {kind: command, command: [./agent.sh]}}"
	}
	if !strings.Contains(text, "roles:") {
		text += "\nroles: {builder: mine, reviewer: none}"
	}
	return text + "\n"
}

// UseClaude points the real Claude Code at a scripted model.
func (p *Project) UseClaude(login modelserver.CLI, script modelserver.Script) *modelserver.Server {
	p.t.Helper()
	tools.Require(p.t, "claude")
	server := modelserver.Start(p.t, script)
	for _, variable := range server.Home(p.t, login).Env {
		if name, _, _ := strings.Cut(variable, "="); !slices.Contains([]string{"PATH", "HOME", "TMPDIR"}, name) {
			p.Env = append(p.Env, variable)
		}
	}
	return server
}

// Told gives what an agent or a check wrote to $OUT/name, or "".
func (p *Project) Told(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.Out, name))
	return strings.TrimSpace(string(text))
}

// Await waits for an agent's `tell`, and gives its text.
func (p *Project) Await(name string) string {
	p.t.Helper()
	harness.Eventually(p.t, "an agent tells "+name, func() bool { return Exists(filepath.Join(p.Out, name)) })
	return p.Told(name)
}

// Tell ends an agent's `await`.
func (p *Project) Tell(name string) {
	p.t.Helper()
	p.Must(os.WriteFile(filepath.Join(p.Out, name), nil, 0o644))
}

// Landed gives a file of the run branch, trimmed.
func (p *Project) Landed(name string) string {
	p.t.Helper()
	return p.Git("show", Branch+":"+name)
}

// Sh runs a shell script in the checkout, and gives its output.
func (p *Project) Sh(script string) string {
	p.t.Helper()
	out, err := p.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// EachStored visits every file and folder of pawl's state.
func (p *Project) EachStored(visit func(path string, info fs.FileInfo)) {
	p.t.Helper()
	p.Must(filepath.Walk(filepath.Join(p.Dir, ".git", "pawl"), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info)
		}
		return err
	}))
}

// Calls requires the agent's calls so far, each as "ROLE TASK ATTEMPT", in any order.
func (p *Project) Calls(want ...string) {
	p.t.Helper()
	got := slices.Sorted(strings.SplitSeq(p.Told("calls"), "\n"))
	p.Equal("the calls", strings.Join(got, ", "), strings.Join(slices.Sorted(slices.Values(want)), ", "))
}

// Equal requires two values to print alike.
func (p *Project) Equal(what string, got, want any) {
	p.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		p.t.Errorf("%s: got %q, want %q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// Says requires text to match each pattern.
func (p *Project) Says(text string, patterns ...string) {
	p.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			p.t.Errorf("no match for %q in:\n%s", pattern, text)
		}
	}
}

// Omits requires text to hold none of the parts.
func (p *Project) Omits(text string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			p.t.Errorf("found %q in:\n%.2000s", part, text)
		}
	}
}

// Must ends the test on an error.
func (p *Project) Must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Exists reports whether there is anything at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
