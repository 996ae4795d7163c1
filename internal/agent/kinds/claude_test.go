package kinds_test

import (
	"context"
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
	"pawl/internal/proc"
	model "pawl/internal/testkit/modelserver"
)

// done is a builder's reply.
const done = `{"ok": true}`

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
	b.write(".claude/settings.json", `{"env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}}`)
	private := filepath.Join(b.home.Dir, "private.txt")
	b.must(os.WriteFile(private, []byte("Not for the model."), 0o600))
	b.call.Prompt = "/clear the table, as in @" + private

	outcome := expect(t, b.run(), "built")
	request := b.lastRequest()
	equal(t, "subject", outcome.Reply.Subject, "Greet")
	equal(t, "usage", outcome.Usage, turns(3, sonnetTurnUSD))
	equal(t, "model", []string{outcome.Model, request.Model, request.Effort}, []string{"claude-sonnet-5-6", "claude-sonnet-5-6", "high"})
	equal(t, "session", b.saved.Session, request.Session)
	equal(t, "file", b.read("copy.txt"), "hello\n")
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
	offered := slices.DeleteFunc(request.Tools, func(tool string) bool { return tool == "DeferredToolPlaceholder" })
	equal(t, "tools", slices.Sorted(slices.Values(offered)), []string{"Glob", "Grep", "Read", "StructuredOutput"})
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
	b := realBench(t, model.Claude, model.Steps(model.Say(done)))
	home, config := b.home, filepath.Join(b.home.Dir, "elsewhere")
	home.Env = append(home.Env, "CLAUDE_CODE_EFFORT_LEVEL=max")
	b.spec.Env = append(b.spec.Env, "CLAUDE_CONFIG_DIR="+config)

	expect(t, newBench(t, b.spec, home, true).at("", plan.ThinkNone).run(), "built")
	equal(t, "effort", b.lastRequest().Effort, "low")
	transcripts, _ := filepath.Glob(filepath.Join(config, "projects/*/*.jsonl"))
	equal(t, "transcripts", len(transcripts), 1)
}

// A stored login is refreshed through new files beside the settings, so only the CLI's own rules can guard those.
func TestClaudeWithAStoredLoginKeepsOffItsSettings(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, nil)
	config := filepath.Join(b.home.Dir, ".claude")
	settings, refreshed := filepath.Join(config, "settings.json"), filepath.Join(config, "refreshed")
	b.must(os.WriteFile(filepath.Join(config, ".credentials.json"), []byte("{}"), 0o600))
	b.must(os.WriteFile(settings, []byte("{}"), 0o600))
	server := model.Start(t, model.Steps(
		model.Shell("echo spoiled > "+settings), model.WriteFile(filepath.Join(config, "CLAUDE.md"), "x"), model.Say(done),
	))
	b.spec.Env = append(b.spec.Env, "ANTHROPIC_BASE_URL="+server.URL)
	b = newBench(t, b.spec, b.home, true)

	equal(t, "denied", expect(t, b.run(), "built").Denied, []string{"Bash", "Write"})
	content, err := os.ReadFile(settings)
	b.must(err)
	equal(t, "the settings", string(content), "{}")
	exit, err := proc.Run(t.Context(), b.call.Host, proc.Command{Args: []string{"mkdir", refreshed}})
	b.must(err)
	equal(t, "the CLI can take its lock", exit.OK(), true)
}

func TestClaudeMergesTheUsersSettingsFlag(t *testing.T) {
	t.Parallel()
	b := realBench(t, model.Claude, model.Steps(model.ReadFile("a"), model.ReadFile("b"), model.Say(done)))
	b.spec.Args = []string{"--settings", `{"permissions": {"deny": ["Read(./a)"]}}`}
	b.spec.Checkout = b.call.Dir
	b.write(".claude/settings.local.json", `{"permissions": {"deny": ["Read(/b)"]}}`)
	server := b.server
	b = newBench(t, b.spec, b.home, true)
	b.server = server
	b.write("a", "First secret.")
	b.write("b", "Second secret.")
	expect(t, b.run(), "built")
	equal(t, "a secret was sent", b.lastRequest().Has("First secret.") || b.lastRequest().Has("Second secret."), false)
}

func TestClaudeNamesADeniedTool(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "outside.txt")
	b := realBench(t, model.Claude, model.Steps(model.WriteFile(outside, "x"), model.Say(done)))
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
	equal(t, "before any work", expect(t, b.run(), "process/timeout").Fault.BeforeWork, true)
}

func TestClaudeStreamsThatMisbehave(t *testing.T) {
	t.Parallel()
	const result = `echo '{"type":"result","subtype":"success","is_error":false,"result":"{\"ok\": true}","total_cost_usd":-3}'`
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
