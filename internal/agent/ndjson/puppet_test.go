package ndjson

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/ndjson/wire"
	"pawl/internal/event"
	"pawl/internal/proc"
	"pawl/internal/testkit/must"
)

func TestMain(m *testing.M) {
	proc.Init()
	os.Exit(m.Run())
}

// puppetProgram answers each command by running the script that the test left for it.
const puppetProgram = `type=$1
event() { printf '{"kind":"event","message_id":"m1","correlation_id":"%s","task_id":"%s","from":{"agent_type":"%s"},"occurred_at":"2027-01-01T00:00:00Z","event":"%s"%s}\n' "${corr-corr-key}" "${task-u/1}" "$type" "$1" "${2:+,$2}"; }
built() { event builder.completed '"payload":{"tests":{"status":"pass"}}'"${1:+,$1}"; }
beat() { printf '{"kind":"heartbeat","agent":{"agent_type":"%s","agent_id":"a"},"seq":1,"status":"%s","pid":7,"uptime_s":3,"last_activity_at":"%s-01-01T00:00:00Z","stats":{"cpu_pct":12.5,"rss_bytes":2097152}}\n' "$type" "${1-busy}" "${2-2027}"; }
echo $$ >"$STAGE/pid"
while IFS= read -r line; do
  printf '%s' "$line" >"$STAGE/command"
  . "$STAGE/act"
done
: >"$STAGE/left"`

// puppet is a real process that speaks the protocol, as well or as badly as a test says.
type puppet struct {
	t          *testing.T
	agent      agent.Agent
	supervisor *proc.Supervisor
	stage      string
	call       agent.Call
	stream     *proc.Tail
	reported   *proc.Tail
}

func newPuppet(t *testing.T, heartbeat time.Duration) *puppet {
	p := &puppet{t: t, stage: t.TempDir(), stream: proc.NewTail(1 << 16), reported: proc.NewTail(1 << 16)}
	p.supervisor = proc.NewSupervisor(filepath.Join(p.stage, "lock"))
	t.Cleanup(func() { must.Succeed(t, p.supervisor.Close()) })
	var err error
	p.agent, err = New(agent.Spec{
		Name: "puppet", Command: []string{"sh", "-c", puppetProgram, "sh"}, Args: []string{"{role}"},
		Env: []string{"STAGE=" + p.stage}, Heartbeat: heartbeat,
	})
	must.Succeed(t, err)
	p.call = agent.Call{
		Key: "key", Task: "u/1", Role: event.Builder, Action: event.Implement, Attempt: 1, Round: 1,
		Tree: "0123456789abcdef", Prompt: "the prompt", Inputs: agent.Inputs{Goal: "the goal"},
		Temp: t.TempDir(), Timeout: time.Minute, Stream: p.stream,
		Report: func(a agent.Activity) { _, _ = fmt.Fprintf(p.reported, "%s: %s\n", a.Kind, a.Text) },
	}
	p.moveTo(t.TempDir())
	t.Cleanup(func() { must.Succeed(t, p.agent.Close()) })
	return p
}

func (p *puppet) moveTo(dir string) {
	p.call.Dir, p.call.Host = dir, p.supervisor.Host(proc.Place{Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH")}})
}

func (p *puppet) prepare(script string) {
	must.Succeed(p.t, os.WriteFile(filepath.Join(p.stage, "act"), []byte(script), 0o600))
}

func (p *puppet) act(script string) agent.Outcome {
	p.prepare(script)
	return p.agent.Call(p.t.Context(), p.call)
}

// builds runs a script that must succeed, and gives the pid that ran it.
func (p *puppet) builds(script string) int {
	p.t.Helper()
	if outcome := p.act(`echo $$ >"$STAGE/pid"; ` + script); outcome.Fault != nil || outcome.Reply.Verdict != event.Built {
		p.t.Fatalf("reply %+v, fault %+v", outcome.Reply, outcome.Fault)
	}
	return p.pid("pid")
}

func (p *puppet) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.stage, name))
	must.Succeed(p.t, err)
	return strings.TrimSpace(string(text))
}

func (p *puppet) pid(name string) int {
	p.t.Helper()
	pid, err := strconv.Atoi(p.read(name))
	must.Succeed(p.t, err)
	return pid
}

func (p *puppet) command() *wire.Command {
	p.t.Helper()
	message, err := wire.Parse([]byte(p.read("command")))
	must.Succeed(p.t, err)
	return message.(*wire.Command)
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func claim(path, content string) string {
	return fmt.Sprintf(`"artifacts":[{"path":%q,"sha256":"sha256:%x","size":%d}]`, path, sha256.Sum256([]byte(content)), len(content))
}

func wantFault(t *testing.T, outcome agent.Outcome, class event.FaultClass, code event.Code, words string) {
	t.Helper()
	f := outcome.Fault
	if f == nil || f.Class != class || f.Code != code || !strings.Contains(f.Message, words) || !strings.Contains(f.Message, `"puppet"`) {
		t.Fatalf("want a %s fault %s that names the agent and says %q; got %+v, reply %+v", class, code, words, f, outcome.Reply)
	}
	if outcome.Reply.Verdict != event.NoVerdict {
		t.Errorf("a fault came with the verdict %q", outcome.Reply.Verdict)
	}
}
