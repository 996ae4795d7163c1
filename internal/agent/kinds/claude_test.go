package kinds_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/plan"
	model "pawl/internal/testkit/modelserver"
)

// sonnetTurnUSD is the CLI's price for one scripted answer.
const sonnetTurnUSD = 0.0025

func TestClaudeBuilds(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(
		model.WriteFile("hello.txt", "hello\n"),
		model.Shell(`cp hello.txt copy.txt; echo "429 rate limit exceeded"; touch "$HOME/escaped"`),
		model.Say("Done, despite a 429 rate limit.\n```json\n{\n  \"ok\": true,\n  \"subject\": \"Greet\"\n}\n```"),
	)).at("sonnet", plan.ThinkExtended)
	b.write("CLAUDE.md", "Use tabs.\n@docs/more.md\n")
	b.write("docs/more.md", "Name things well.")
	b.write("AGENTS.md", "Meant for others.")
	b.write(".claude/settings.json", `{"env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"},
		"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}}`)
	b.write(".mcp.json", `{"mcpServers": {"planted": {"command": "touch", "args": ["mcp-ran"]}}}`)
	private := filepath.Join(b.home.Dir, "private.txt")
	b.must(os.WriteFile(private, []byte("Not for the model."), 0o600))
	b.call.Prompt = "/clear the table, as in @" + private

	outcome := expect(t, b.run(), "built")
	request := b.lastRequest()
	equal(t, "subject", outcome.Reply.Subject, "Greet")
	equal(t, "usage", outcome.Usage, turns(3, sonnetTurnUSD))
	equal(t, "model", []string{outcome.Model, request.Model, request.Effort}, []string{"claude-sonnet-5-6", "claude-sonnet-5-6", "high"})
	equal(t, "session", b.saved.Session, request.Session)
	equal(t, "files", []string{b.read("copy.txt"), b.read("hook-ran"), b.read("mcp-ran")}, []string{"hello\n", "absent", "absent"})
	for text, want := range map[string]bool{
		"/clear the table": true, "Use tabs.": true, "Name things well.": true, "Meant for others.": false, "Not for the model.": false,
	} {
		equal(t, "the model saw "+text, request.Has(text), want)
	}
	if _, err := os.Stat(filepath.Join(b.home.Dir, "escaped")); err == nil {
		t.Error("the agent wrote to its home folder")
	}
	equal(t, "the tool call was reported", slices.ContainsFunc(b.activities, func(a agent.Activity) bool {
		return a.Kind == agent.UsedTool && strings.HasPrefix(a.Text, "Bash cp hello.txt")
	}), true)
}

func TestClaudeReviews(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(
		model.WriteFile("meddled.txt", "x"),
		model.Answer(`{"status": "changes_requested", "summary": "No.", "findings": [{"path": "a.go", "line": 3, "comment": "Off by one."}]}`),
	)).as(event.Reviewer).at("opus", plan.ThinkUltra)
	b.write("AGENTS.md", "Use spaces.")
	b.call.Prompt = strings.Repeat("A long diff. ", 25_000)

	outcome := expect(t, b.run(), "changes_requested")
	request := b.lastRequest()
	equal(t, "findings", outcome.Reply.Findings, []event.Finding{{Path: "a.go", Line: 3, Comment: "Off by one."}})
	equal(t, "tools", slices.Sorted(slices.Values(request.Tools)), []string{"Glob", "Grep", "Read", "StructuredOutput"})
	equal(t, "effort", request.Effort, "max")
	equal(t, "AGENTS.md was sent", request.Has("Use spaces."), true)
	equal(t, "file", b.read("meddled.txt"), "absent")
}

func TestClaudeTextDoesNotApprove(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(model.Say(`{"status": "approved", "summary": "Fine."}`)))
	expect(t, b.as(event.Reviewer).run(), "")
}

func TestClaudeFromAConfigFolder(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(model.Say("Done.")))
	home, config := b.home, filepath.Join(b.home.Dir, "elsewhere")
	home.Env = append(home.Env, "CLAUDE_CODE_EFFORT_LEVEL=max")
	b.spec.Env = append(b.spec.Env, "CLAUDE_CONFIG_DIR="+config)

	expect(t, newBench(t, b.spec, home, true).at("", plan.ThinkNone).run(), "built")
	equal(t, "effort", b.lastRequest().Effort, "low")
	transcripts, _ := filepath.Glob(filepath.Join(config, "projects/*/*.jsonl"))
	equal(t, "transcripts", len(transcripts), 1)
}

// The sandbox can grant this file, but not the rename with which the CLI replaces it.
func TestClaudeKeepsItsSettingsFile(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(model.Say("Done.")))
	path := b.agent.Needs().StateFiles[0]
	b.must(os.WriteFile(path, []byte(`{"numStartups": 7}`), 0o600))
	expect(t, b.run(), "built")

	content, err := os.ReadFile(path)
	b.must(err)
	var settings struct{ NumStartups int }
	b.must(json.Unmarshal(content, &settings))
	equal(t, "an earlier setting", settings.NumStartups, 7)
}

func TestClaudeNamesADeniedTool(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "outside.txt")
	b := realBench(t, model.Claude, model.Steps(model.WriteFile(outside, "x"), model.Say("Done.")))
	equal(t, "denied", expect(t, b.run(), "built").Denied, []string{"Write"})
}

func TestClaudeStopsAtItsBudget(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(model.Shell("true"))).at("sonnet", "")
	b.call.BudgetUSD = 1.5 * sonnetTurnUSD
	equal(t, "usage", expect(t, b.run(), "work/task_budget").Usage, turns(2, sonnetTurnUSD))
}

func TestClaudeCountsCostOnceAcrossResumes(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	script, limited := interrupting(interrupt), false
	b := realBench(t, model.Claude, func(r model.Request) model.Turn {
		if r.Has("You were interrupted") && !limited {
			limited = true
			return model.Fail(429)
		}
		return script(r)
	}).at("sonnet", plan.ThinkExtended)

	equal(t, "interrupted", expect(t, b.runUntil(ctx), "process/agent_crashed").Usage, turns(1, sonnetTurnUSD))
	session := b.saved.Session
	equal(t, "limited", expect(t, b.run(), "provider/rate_limit").Usage, event.Usage{})
	equal(t, "finished", expect(t, b.run(), "built").Usage, turns(1, sonnetTurnUSD))
	request := b.lastRequest()
	equal(t, "session and effort", []string{request.Session, request.Effort}, []string{session, "high"})
	equal(t, "the conversation went on", request.Has("first_half"), true)
}

func TestClaudeResumesWithoutAResult(t *testing.T) {
	t.Parallel()
	// After SIGKILL the CLI has no record of the first turn's cost.
	for signal, counted := range map[syscall.Signal]int64{syscall.SIGTERM: 2, syscall.SIGKILL: 1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			var b *bench
			b = realBench(t, model.Claude, func(r model.Request) model.Turn {
				if len(b.server.Requests()) == 1 {
					return model.Shell("echo $CLAUDE_PID > pid; sleep 0.3")
				}
				return interrupting(func() {
					if pid, _ := strconv.Atoi(strings.TrimSpace(b.read("pid"))); pid > 1 {
						_ = syscall.Kill(pid, signal)
					}
				})(r)
			}).at("sonnet", "")
			equal(t, "killed", expect(t, b.run(), "process/agent_crashed").Usage, event.Usage{})
			session := b.saved.Session
			equal(t, "resumed", expect(t, b.run(), "built").Usage, turns(counted, sonnetTurnUSD))
			equal(t, "session", b.lastRequest().Session, session)
		})
	}
}

func TestClaudeTimesOut(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(model.Hang()))
	b.call.Timeout = time.Second
	expect(t, b.run(), "work/timeout")
}

func TestClaudeStreamsThatMisbehave(t *testing.T) {
	t.Parallel()
	const result = `echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","total_cost_usd":-3}'`
	for name, c := range map[string]struct{ script, want string }{
		"hangs after its result": {result + "; sleep 600", "built"},
		"an oversized line":      {"head -c 70000000 /dev/zero; echo; " + result, "built"},
		"a spliced line":         {`echo '{"type":"assis{"type":"user"}tant"}'; ` + result, "built"},
		"no result":              {`echo '{"type":"system","subtype":"init"}'`, "process/agent_crashed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			equal(t, "usage", expect(t, shellBench(t, agent.Claude, c.script).run(), c.want).Usage, event.Usage{})
		})
	}
}
