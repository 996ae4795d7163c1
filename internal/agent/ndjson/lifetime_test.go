package ndjson

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/testkit/must"
)

func TestOneProcessForEachRoleAndWorkspace(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	ctx, cancel := context.WithCancel(t.Context())
	p.prepare("built")
	p.agent.Call(ctx, p.call)
	cancel()
	first, home := p.pid("pid"), p.call.Dir

	p.call.Role = event.SpecMaintainer
	p.act("event spec.updated")
	otherRole := p.pid("pid")
	p.call.Role = event.Builder
	p.moveTo(t.TempDir())
	elsewhere := p.builds("built")
	p.moveTo(home)
	if again := p.builds("built"); again != first || otherRole == first || elsewhere == first {
		t.Errorf("pids: first %d, again %d, other role %d, elsewhere %d", first, again, otherRole, elsewhere)
	}

	must.Succeed(t, p.agent.Close())
	p.read("left")
	if alive(first) || alive(otherRole) || alive(elsewhere) {
		t.Error("a process outlived Close")
	}
	wantFault(t, p.act("built"), event.ProcessFault, event.CodeCrashed, "stopped")
}

func TestAProcessIsReplaced(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	exited := p.builds("built; exit")
	recreated := p.builds("built")
	must.Succeed(t, os.RemoveAll(p.call.Dir))
	must.Succeed(t, os.Mkdir(p.call.Dir, 0o700))
	removed := p.builds(": >proof && built")
	if exited == recreated || recreated == removed || alive(recreated) {
		t.Errorf("pids %d, %d, %d", exited, recreated, removed)
	}
	must.Succeed(t, os.RemoveAll(p.call.Dir))
	p.moveTo(t.TempDir())
	if p.builds("built"); alive(removed) {
		t.Error("a process outlived its workspace")
	}
}

func TestIdleProcessesAreBounded(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	var pids []int
	for range maxIdle + 1 {
		p.moveTo(t.TempDir())
		pids = append(pids, p.builds("built"))
	}
	if alive(pids[0]) || !alive(pids[1]) {
		t.Error("want only the oldest process ended")
	}
}

func TestBackgroundWorkEndsWithTheCall(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	pid := p.builds(`(sleep 60 >/dev/null 2>&1 & echo $! >"$STAGE/job"); built`)
	if alive(p.pid("job")) || !alive(pid) {
		t.Error("want the job dead and the agent alive")
	}
}

func TestSupervision(t *testing.T) {
	t.Parallel()
	const short, long = 100 * time.Millisecond, time.Minute
	for _, c := range []struct {
		name, script             string
		heartbeat, idle, timeout time.Duration
		class                    event.FaultClass
		code                     event.Code
		want                     string
	}{
		{"no heartbeat", ":", short, 0, long, event.ProcessFault, event.CodeIdle, "missed 3 heartbeats"},
		{"only heartbeats", "while sleep 0.02; do beat; done", long, short, long, event.ProcessFault, event.CodeIdle, "silent"},
		{"lively past both bounds", "year=2027; while sleep 0.05; do beat busy $((year += 1)); done",
			5 * short, 15 * short, 20 * short, event.WorkFault, event.CodeTimeout, "within 2s"},
		{"timeout", ":", long, 0, short, event.WorkFault, event.CodeTimeout, "within 100ms"},
		{"crash", "echo boom >&2; exit 3", long, 0, long, event.ProcessFault, event.CodeCrashed, "status 3 and gave no answer: boom"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newPuppet(t, c.heartbeat)
			p.call.Idle, p.call.Timeout = c.idle, c.timeout
			wantFault(t, p.act(c.script), c.class, c.code, c.want)
		})
	}
}

func TestCancellingStopsTheProcess(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	ctx, cancel := context.WithCancel(t.Context())
	p.call.Report = func(agent.Activity) { cancel() }
	p.prepare(`event builder.progress '"payload":{"message":"working","cost_usd":2}'`)
	outcome := p.agent.Call(ctx, p.call)
	wantFault(t, outcome, event.ProcessFault, event.CodeCrashed, "stopped")
	if outcome.Usage.CostUSD != 2 || alive(p.pid("pid")) {
		t.Errorf("usage %v, alive %v", outcome.Usage, alive(p.pid("pid")))
	}
}

func TestHeartbeatsAndLogsAreShown(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	p.builds(`beat; echo '{"kind":"log","level":"warn","message":"slow","timestamp":"2027-01-01T00:00:00Z"}'; built`)
	if got, want := p.reported.String(), "heartbeat: busy, pid 7, up 3s, cpu 12.5%, rss 2.0 MiB\nnote: warn: slow\n"; got != want {
		t.Errorf("reported %q, want %q", got, want)
	}
	if !strings.Contains(p.stream.String(), `"rss_bytes":2097152`) {
		t.Errorf("stream %q", p.stream)
	}
}

func TestAMissingProgramIsASetupFault(t *testing.T) {
	t.Parallel()
	missing, err := New(agent.Spec{Name: "puppet", Command: []string{"./no-such-agent"}})
	must.Succeed(t, err)
	wantFault(t, missing.Call(t.Context(), newPuppet(t, time.Minute).call), event.SetupFault, event.CodeAgentMissing, "no-such-agent")
}
