package kinds_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/proc"
	"pawl/internal/sandbox"
	model "pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/tools"
)

func TestMain(m *testing.M) {
	proc.Init()
	if behaviour := os.Getenv(fakeACPVariable); behaviour != "" {
		serveFakeACP(behaviour)
		return
	}
	// Needs would otherwise name the state folders of whoever runs the tests.
	for _, name := range []string{
		"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
	} {
		_ = os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

// bench is an agent in a workspace. A test adjusts call, and then runs it.
type bench struct {
	t      *testing.T
	spec   agent.Spec
	agent  agent.Agent
	call   agent.Call
	server *model.Server
	home   model.Home
	output *proc.Tail

	mu         sync.Mutex
	saved      agent.Checkpoint
	activities []agent.Activity
}

func newBench(t *testing.T, spec agent.Spec, home model.Home, confined bool) *bench {
	t.Helper()
	made, err := kinds.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{t: t, spec: spec, agent: made, home: home, output: proc.NewTail(16 << 10)}
	place := proc.Place{Dir: t.TempDir(), Env: home.Env}
	supervisor := proc.NewSupervisor(filepath.Join(t.TempDir(), "lock"))
	t.Cleanup(func() { _ = supervisor.Close() })
	if confined {
		if err := supervisor.ProbeSandbox(t.Context(), t.TempDir()); err != nil {
			t.Skipf("no sandbox here: %v", err)
		}
		needs := made.Needs()
		for _, dir := range needs.StateDirs {
			b.must(os.MkdirAll(dir, 0o700))
		}
		writable := append(append(needs.StateDirs, needs.StateFiles...), place.Dir, home.Temp, os.DevNull, "/dev/ptmx", "/dev/pts")
		place.Sandbox = &sandbox.Rules{Writable: writable}
	}
	b.call = agent.Call{
		Key: "key1", Task: "api#2", Role: event.Builder, Action: event.Implement, Attempt: 1, Prompt: "Make the widget.",
		Host: supervisor.Host(place), Dir: place.Dir, Temp: home.Temp, Confined: confined,
		Timeout: 2 * time.Minute, Stream: b.output,
		Save:   func(c agent.Checkpoint) { b.mu.Lock(); b.saved = c; b.mu.Unlock() },
		Report: func(a agent.Activity) { b.mu.Lock(); b.activities = append(b.activities, a); b.mu.Unlock() },
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(b.output)
		}
	})
	return b
}

// shellBench stands a shell script in for the agent's program.
func shellBench(t *testing.T, kind agent.Kind, script string) *bench {
	t.Helper()
	home := model.Home{Temp: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}}
	return newBench(t, agent.Spec{Kind: kind, Command: []string{"sh", "-c", script, "agent"}}, home, false)
}

// realBench runs a real CLI in the sandbox, against a scripted model.
func realBench(t *testing.T, cli model.CLI, script model.Script) *bench {
	t.Helper()
	return realBenchWith(t, cli, script, true)
}

func realBenchWith(t *testing.T, cli model.CLI, script model.Script, confined bool) *bench {
	t.Helper()
	spec := map[model.CLI]agent.Spec{
		model.Claude:             {Kind: agent.Claude, Command: []string{"claude"}},
		model.ClaudeSubscription: {Kind: agent.Claude, Command: []string{"claude"}},
		model.Codex:              {Kind: agent.Codex, Command: []string{"codex"}},
		model.Gemini:             {Kind: agent.ACP, Command: []string{"gemini", "--acp", "--skip-trust"}},
		model.OpenCode:           {Kind: agent.ACP, Command: []string{"opencode", "acp"}},
	}[cli]
	if spec.Kind == agent.ACP && os.Getenv("PAWL_TEST_ACP") != "1" {
		t.Skip("set PAWL_TEST_ACP=1 to run the real ACP agents, which are slow to start")
	}
	tools.Require(t, spec.Command[0])
	server := model.Start(t, script)
	home := server.Home(t, cli)
	spec.Env = home.Env // so that Needs looks in the scratch home
	b := newBench(t, spec, home, confined)
	b.server = server
	if exit, err := proc.Run(t.Context(), b.call.Host, proc.Command{Args: []string{"git", "init", "-q"}}); !exit.OK() {
		t.Fatalf("git init: %v, %v", exit, err)
	}
	return b
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) as(role event.Role) *bench { b.call.Role = role; return b }

func (b *bench) at(name string, thinking plan.Thinking) *bench {
	b.call.Rung = plan.Rung{Model: name, Thinking: thinking}
	return b
}

func (b *bench) run() agent.Outcome { return b.runUntil(b.t.Context()) }

// runUntil passes on the last checkpoint, as pawl does for an unfinished key.
func (b *bench) runUntil(ctx context.Context) agent.Outcome {
	b.call.Resume = b.saved
	return b.agent.Call(ctx, b.call)
}

func (b *bench) write(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.call.Dir, name)
	b.must(os.MkdirAll(filepath.Dir(path), 0o700))
	b.must(os.WriteFile(path, []byte(content), 0o600))
}

// read returns a file of the workspace, or "absent".
func (b *bench) read(name string) string {
	content, err := os.ReadFile(filepath.Join(b.call.Dir, name))
	if err != nil {
		return "absent"
	}
	return string(content)
}

func (b *bench) lastRequest() model.Request {
	b.t.Helper()
	requests := b.server.Requests()
	if len(requests) == 0 {
		b.t.Fatal("the model was never asked")
	}
	return requests[len(requests)-1]
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// gist is an outcome's verdict, or else its fault's class and code.
func gist(outcome agent.Outcome) string {
	if outcome.Fault != nil {
		return string(outcome.Fault.Class) + "/" + string(outcome.Fault.Code)
	}
	return string(outcome.Reply.Verdict)
}

func expect(t *testing.T, outcome agent.Outcome, want string) agent.Outcome {
	t.Helper()
	if got := gist(outcome); got != want {
		t.Fatalf("got %q, want %q: %+v %v", got, want, outcome, outcome.Fault)
	}
	return outcome
}

// turns is the tokens of n scripted answers.
func turns(n int64, costEach float64) event.Usage {
	return event.Usage{CostUSD: float64(n) * costEach, InputTokens: n * model.InputTokens, OutputTokens: n * model.OutputTokens}
}

// interrupting runs a command, calls interrupt and hangs, and then finishes
// once the conversation is resumed.
func interrupting(interrupt func()) model.Script {
	return func(r model.Request) model.Turn {
		switch {
		case r.Has("You were interrupted"):
			return model.Say(`{"ok": true}`)
		case len(r.ToolResults) == 0:
			return model.Shell("echo first-half | tr - _")
		}
		interrupt()
		return model.Hang()
	}
}
