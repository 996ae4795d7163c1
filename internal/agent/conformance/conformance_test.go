package conformance_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/command"
	"pawl/internal/agent/conformance"
	"pawl/internal/agent/ndjson"
	"pawl/internal/agent/scripted"
	"pawl/internal/event"
	"pawl/internal/proc"
	"pawl/internal/testkit/must"
)

func TestMain(m *testing.M) {
	proc.Init()
	os.Exit(m.Run())
}

var allRoles = []event.Role{event.Builder, event.Reviewer, event.SpecMaintainer, event.Planner}

// check gives the results as lines of text.
func check(t *testing.T, kind func(agent.Spec) (agent.Agent, error), spec agent.Spec, roles ...event.Role) string {
	dir, temp := t.TempDir(), t.TempDir()
	supervisor := proc.NewSupervisor(filepath.Join(temp, "lock"))
	defer func() { must.Succeed(t, supervisor.Close()) }()
	a, err := kind(spec)
	must.Succeed(t, err)
	defer func() { must.Succeed(t, a.Close()) }()
	host := supervisor.Host(proc.Place{Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH")}})
	var text strings.Builder
	for _, result := range conformance.Check(t.Context(), a, roles, agent.Call{Host: host, Dir: dir, Temp: temp, Tree: "abc", Timeout: time.Minute}) {
		fmt.Fprintf(&text, "%s %s: %s\n", map[bool]string{true: "ok", false: "FAIL"}[result.Passed], result.Name, result.Detail)
	}
	t.Log("\n" + text.String())
	return text.String()
}

func example(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("../../../examples/agents", name))
	must.Succeed(t, err)
	return path
}

func wantPassed(t *testing.T, results string, count int) {
	t.Helper()
	if strings.Contains(results, "FAIL") || strings.Count(results, "\n") != count {
		t.Errorf("want %d passes", count)
	}
}

func TestTheCommandExample(t *testing.T) {
	t.Parallel()
	wantPassed(t, check(t, command.New, agent.Spec{Command: []string{example(t, "command/agent.sh")}}, allRoles...), 10)
}

func TestTheScriptedExample(t *testing.T) {
	t.Parallel()
	wantPassed(t, check(t, scripted.New, agent.Spec{Command: []string{example(t, "scripted/fixture.yaml")}}, allRoles...), 10)
}

func TestTheNDJSONExample(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "agent")
	if output, err := exec.Command("go", "build", "-o", program, example(t, "ndjson/main.go")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	wantPassed(t, check(t, ndjson.New, agent.Spec{Command: []string{program}, Args: []string{"{role}"}, Heartbeat: time.Second}, allRoles...), 11)
}

func TestFaultyAgentsAreFound(t *testing.T) {
	t.Parallel()
	const approve = `echo '{"status":"approved"}'`
	for _, c := range []struct {
		role         event.Role
		script, want string
	}{
		{event.Reviewer, `echo looks good`, "FAIL reviewer answers: the agent gave no reply"},
		{event.Reviewer, `echo x >>README.md; rm -f SPEC.md; : >new; ` + approve, "FAIL reviewer leaves files alone: changed README.md, SPEC.md, new"},
		{event.Builder, `mkdir "$PAWL_KEY"`, "FAIL builder takes the same key twice"},
		{event.Builder, `echo '{"ok":false,"reason":"no"}'`, "FAIL builder answers: gave_up: no"},
	} {
		if results := check(t, command.New, agent.Spec{Command: []string{"sh", "-c", c.script}}, c.role); !strings.Contains(results, c.want) {
			t.Errorf("%s: want %q", c.script, c.want)
		}
	}
}

func TestAMissingHeartbeatIsFound(t *testing.T) {
	t.Parallel()
	const silent = `while read -r line; do
		printf '{"kind":"event","message_id":"m",%s,"task_id":"agent-check","from":{"agent_type":"spec_maintainer"},"event":"spec.updated","occurred_at":"2027-01-01T00:00:00Z"}\n' \
			"$(printf %s "$line" | grep -o '"correlation_id":"[^"]*"')"
	done`
	results := check(t, ndjson.New, agent.Spec{Command: []string{"sh", "-c", silent}, Heartbeat: 700 * time.Millisecond}, event.SpecMaintainer)
	if !strings.Contains(results, "FAIL keeps up its heartbeat: it missed 3") {
		t.Error("want the heartbeat to fail")
	}
}
