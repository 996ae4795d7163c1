package kinds_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	"pawl/internal/event"
	"pawl/internal/proc"
)

// playback is a host whose every process prints the same bytes and exits.
type playback string

func (p playback) Start(_ context.Context, cmd proc.Command) (proc.Process, error) {
	_, err := io.WriteString(cmd.Stdout, string(p))
	return p, err
}
func (playback) Wait() proc.Exit { return proc.Exit{Ending: proc.Exited} }
func (playback) Stop()           {}
func (playback) Sweep()          {}

func play(t *testing.T, kind agent.Kind, role event.Role, stream string) agent.Outcome {
	t.Helper()
	made, err := kinds.New(agent.Spec{Kind: kind, Command: []string{"unused"}})
	if err != nil {
		t.Fatal(err)
	}
	return made.Call(t.Context(), agent.Call{
		Role: role, Host: playback(stream), Temp: os.TempDir(), Stream: io.Discard,
		Save: func(agent.Checkpoint) {}, Report: func(agent.Activity) {},
	})
}

// captured is what each recorded stream of a real CLI comes to. Those with a
// schema are played to a reviewer, and hold no status that one may give.
// No builder among them ends with a reply.
var captured = map[string]string{
	"claude-recommended": "", "claude-resume": "", "claude-529-then-ok": "",
	"claude-ratelimit-warning": "", "claude-perm-acceptEdits": "", "claude-background-tool-short": "",
	"claude-schema": "", "claude-schema-text-only": "", "claude-schema-invalid": "",
	"claude-401": "setup/not_logged_in", "claude-no-key": "setup/not_logged_in",
	"claude-credit": "setup/no_credit", "claude-404-model": "setup/unknown_model",
	"claude-429": "provider/rate_limit", "claude-429-subscription": "provider/usage_limit",
	"claude-500": "provider/overloaded", "claude-refused": "provider/network",
	"claude-context-too-long": "process/context_too_long", "claude-refusal": "work/model_refused",
	"claude-max-turns": "work/agent_error", "claude-max-budget": "work/task_budget",
	"claude-sigint": "process/agent_crashed", "claude-resume-unknown": "process/agent_crashed",

	"codex-success": "", "codex-resume": "", "codex-failed-command": "",
	"codex-schema": "", "codex-schema-invalid": "",
	"codex-401": "setup/not_logged_in", "codex-quota": "setup/no_credit",
	"codex-429": "provider/rate_limit", "codex-429-default-retries": "provider/rate_limit",
	"codex-429-subscription": "provider/usage_limit", "codex-500": "provider/overloaded",
	"codex-refused-bounded": "provider/network", "codex-truncated-stream": "provider/network",
	"codex-context-too-long": "process/context_too_long", "codex-sigterm": "process/agent_crashed",
}

func TestCapturedStreams(t *testing.T) {
	files, _ := filepath.Glob("../../../../shared/agent-clis/captures/c*.jsonl")
	if len(files) == 0 {
		t.Skip("../shared holds no captured streams")
	}
	outcomes, got := map[string]agent.Outcome{}, map[string]string{}
	for _, file := range files {
		stream, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name, role := strings.TrimSuffix(filepath.Base(file), ".jsonl"), event.Builder
		if strings.Contains(name, "schema") {
			role = event.Reviewer
		}
		kind, _, _ := strings.Cut(name, "-")
		outcomes[name] = play(t, agent.Kind(kind), role, string(stream))
		got[name] = gist(outcomes[name])
	}
	equal(t, "outcomes", got, captured)
	equal(t, "reset", outcomes["claude-429-subscription"].Fault.ResetAt, time.Unix(1798880614, 0))
	equal(t, "local reset", outcomes["codex-429-subscription"].Fault.ResetAt.Local().Format(time.Kitchen), "9:04AM")
	equal(t, "denied", outcomes["claude-perm-acceptEdits"].Denied, []string{"Write", "Bash"})
	equal(t, "two results", outcomes["claude-background-tool-short"].Usage, event.Usage{CostUSD: 0.01662, InputTokens: 3900, OutputTokens: 150})
	equal(t, "windows", outcomes["claude-ratelimit-warning"].Windows,
		[]event.Window{{Name: "five_hour", Used: 0.92, ResetAt: time.Unix(1798880614, 0)}})
	equal(t, "tokens only", outcomes["codex-success"].Usage, event.Usage{InputTokens: 3000, OutputTokens: 150})
}

func TestErrorsThatAPersonMustMend(t *testing.T) {
	const (
		claudeWorks = `{"type":"assistant","message":{"model":"m"}}` + "\n"
		claudeFails = `{"type":"assistant","error":%q,"message":{"model":"<synthetic>"}}` + "\n" +
			`{"type":"result","is_error":true,"terminal_reason":"api_error",%s}`
		codexWorks = `{"type":"item.completed","item":{"type":"reasoning"}}` + "\n"
		codexFails = `{"type":"turn.failed","error":{"message":%q}}`
	)
	unknown := fmt.Sprintf(claudeFails, "unknown", `"api_error_status":400`)
	unsupported := fmt.Sprintf(codexFails, `{"detail":"The model is not supported."}`)
	for _, c := range []struct {
		kind         agent.Kind
		stream, want string
	}{
		{agent.Claude, unknown, "setup/agent_error"},
		{agent.Claude, claudeWorks + unknown, "work/agent_error"},
		{agent.Claude, fmt.Sprintf(claudeFails, "cloud_credential_error", `"result":""`), "setup/not_logged_in"},
		{agent.Claude, fmt.Sprintf(claudeFails, "server_error", `"api_error":"tls_untrusted_ca"`), "setup/network"},
		{agent.Codex, unsupported, "setup/agent_error"},
		{agent.Codex, codexWorks + unsupported, "work/agent_error"},
		{agent.Codex, codexWorks + fmt.Sprintf(codexFails, "Your workspace is out of credits."), "setup/no_credit"},
		{agent.Codex, fmt.Sprintf(codexFails, "To use Codex with your ChatGPT plan, upgrade to Plus"), "setup/no_credit"},
	} {
		equal(t, c.stream, gist(play(t, c.kind, event.Builder, c.stream)), c.want)
	}
}

func FuzzStreams(f *testing.F) {
	f.Add(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":999999999999}}
{"type":"assistant","error":"rate_limit","message":{"model":"m","content":[{"type":"tool_use","name":"Bash"}]}}
{"type":"result","is_error":true,"api_error_status":429,"total_cost_usd":1e300,"modelUsage":{"m":{"inputTokens":1}}}`)
	f.Add(`{"type":"result","subtype":"success","structured_output":{"status":"approved"},"permission_denials":[{"tool_name":"x"}]}`)
	f.Add(`{"type":"thread.started","thread_id":"t"}
{"type":"item.completed","item":{"type":"agent_message","text":"{\"ok\":true}"}}
{"type":"turn.failed","usage":{"input_tokens":-1},"error":{"message":"You've hit your usage limit. Try again at Dec 31st, 9999 11:59 PM."}}`)
	f.Add(`{"retry_after_s": 1e300, "cost_usd": "1"}`)
	f.Fuzz(func(t *testing.T, stream string) {
		for _, kind := range []agent.Kind{agent.Claude, agent.Codex, agent.Command} {
			for _, role := range []event.Role{event.Builder, event.Reviewer} {
				outcome := play(t, kind, role, stream)
				_, unstorable := json.Marshal(outcome)
				answered := outcome.Reply.Verdict != event.NoVerdict || outcome.Reply.Summary != ""
				if unstorable != nil || answered == (outcome.Fault != nil) || outcome.Usage != agent.Believable(outcome.Usage) {
					t.Fatalf("%s as %s: %+v, %v", kind, role, outcome, unstorable)
				}
			}
		}
	})
}
