// Package agents_test mixes the real agent CLIs in the binary, against a scripted model.
package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	model "pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/tools"
)

const (
	branch   = "pawl/specs-tasks"
	approved = `{"status": "approved", "summary": "Fine.", "findings": []}`
)

// bench is a repository whose agents talk only to a scripted model.
type bench struct {
	*harness.World
	server *model.Server
	t      *testing.T
}

// newBench makes one task for each unit, written as "name" or "name:provider". Its check wants a file of that name.
func newBench(t *testing.T, settings string, units []string, script model.Script, clis ...model.CLI) *bench {
	t.Parallel()
	for _, cli := range clis {
		tools.Require(t, strings.TrimSuffix(string(cli), "-subscription"))
	}
	files := map[string]string{"pawl.yaml": settings}
	for _, unit := range units {
		name, provider, _ := strings.Cut(unit, ":")
		files["specs/tasks/"+name+"/IMPLEMENTATION_PLAN.md"] = fmt.Sprintf("---\nunit: %s\nprovider: %s\n---\n", name, provider)
		files["specs/tasks/"+name+"/01-task.md"] = fmt.Sprintf("---\ntask: 1\nstatus: pending\nbackpressure: test -f %s\n---\n# Make %[1]s\n", name)
	}
	b := &bench{World: harness.New(t, files), server: model.Start(t, script), t: t}
	b.Git("config", "user.name", "Test User")
	b.Git("config", "user.email", "user@example.com")
	home := b.server.Home(t, clis...)
	b.Home, b.Env = home.Dir, append(b.Env, home.Env...)
	return b
}

func reviews(r model.Request) bool { return r.Has("You are reviewing") }

// works approves as a reviewer, and as a builder runs a command.
func works(command string) model.Script {
	return func(r model.Request) model.Turn {
		if reviews(r) {
			return model.Answer(approved)
		}
		return model.Steps(model.Shell(command), model.Say(`{"ok": true}`))(r)
	}
}

// calls describes each conversation by its role, API and effort, and for Claude its model's family.
func (b *bench) calls() (calls []string) {
	for _, r := range b.server.Requests() {
		if len(r.ToolResults) > 0 {
			continue
		}
		role, who := "build", "codex"
		if reviews(r) {
			role = "review"
		}
		if r.API == model.Messages {
			who = strings.Split(r.Model, "-")[1]
		}
		calls = append(calls, fmt.Sprint(role, " ", who, " ", r.Effort))
	}
	return calls
}

func has(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}

func TestCodexBuildsWhileClaudeReviewsInTheSandbox(t *testing.T) {
	var b *bench
	b = newBench(t, "roles: {builder: codex, reviewer: claude}", []string{"a"}, func(r model.Request) model.Turn {
		switch {
		case reviews(r) && !r.Has("+polished"):
			return model.Answer(`{"status": "changes_requested", "summary": "Rough.", "findings": [{"path": "a", "line": 1, "comment": "Needs a shine."}]}`)
		case r.Has("Needs a shine."):
			return works("echo polished > a")(r)
		}
		return works("echo rough > a; touch " + filepath.Join(b.Dir, "escaped") + " 2> denied")(r)
	}, model.Codex, model.Claude)
	b.Pawl(0, "run")
	must.Match(t, "calls", b.calls(), []string{"build codex medium", "review sonnet medium", "build codex medium", "review sonnet medium"})
	must.Match(t, "the work", b.Git("show", branch+":a"), "polished")
	has(t, b.Git("show", branch+":denied"), "escaped")
	must.Match(t, "the checkout", b.Git("status", "--porcelain"), "")
	status := b.Status()
	must.Match(t, "cost and tokens", status.CostUSD > 0 && status.Tokens > 0, true)
}

func TestAUnitsProviderBuildsItOnItsOwnLadder(t *testing.T) {
	b := newBench(t, "jobs: 1\nroles: {reviewer: none}", []string{"a:codex", "b"}, func(r model.Request) model.Turn {
		switch {
		case r.API == model.Messages:
			return works("touch b")(r)
		case r.Effort == "xhigh":
			return works("touch a")(r)
		}
		return model.Say(`{"ok": false, "reason": "Too hard."}`)
	}, model.Codex, model.Claude)
	has(t, b.Pawl(2, "run", "--budget", "5"), "agent codex: it reports tokens and no cost")
	b.Pawl(0, "run")
	must.Match(t, "calls", b.calls(), []string{"build codex medium", "build codex high", "build codex xhigh", "build sonnet medium"})
}

func TestARungHandsTheWorkToAnotherAgent(t *testing.T) {
	settings := "roles: {builder: codex, reviewer: codex}\nladder: [{thinking: thinking}, {agent: claude, model: opus, thinking: extended}]"
	b := newBench(t, settings, []string{"a"}, func(r model.Request) model.Turn {
		if r.API == model.Messages {
			return works("mv half a")(r)
		}
		return works("echo begun > half")(r)
	}, model.Codex, model.Claude)
	b.Pawl(0, "run")
	must.Match(t, "calls", b.calls(), []string{"build codex medium", "build opus high", "review codex medium"})
	must.Match(t, "the first agent's edits were kept", b.Git("show", branch+":a"), "begun")
}

func TestTheAgentFlagTakesEveryRoleAndTokensStandInForCost(t *testing.T) {
	b := newBench(t, "", []string{"a"}, works("touch a"), model.Codex)
	has(t, b.Pawl(2, "run", "--agent", "codex", "--budget", "5"), "cannot be enforced")
	must.Match(t, "calls before the refusal", len(b.calls()), 0)

	tokens := fmt.Sprint(3*(model.InputTokens+model.OutputTokens), " tokens")
	has(t, b.Pawl(0, "run", "--agent", "codex"), tokens)
	must.Match(t, "calls", b.calls(), []string{"build codex medium", "review codex medium"})
	for _, command := range [][]string{{"status"}, {"why", "a/1"}, {"report", "--format", "markdown"}} {
		shown := b.Pawl(0, command...)
		has(t, shown, tokens)
		must.Match(t, command[0]+" shows dollars", strings.Contains(shown, "$"), false)
	}
}

func TestAnACPAgentLandsATask(t *testing.T) {
	if os.Getenv("PAWL_TEST_ACP") != "1" {
		t.Skip("set PAWL_TEST_ACP=1 to run the real ACP agents, which are slow to start")
	}
	for _, cli := range []model.CLI{model.Gemini, model.OpenCode} {
		t.Run(string(cli), func(t *testing.T) {
			b := newBench(t, "", []string{"a"}, works("echo made > a"), cli)
			b.Pawl(0, "run", "--agent", string(cli))
			must.Match(t, "the work", b.Git("show", branch+":a"), "made")
			must.Match(t, "it was reviewed", slices.ContainsFunc(b.server.Requests(), reviews), true)
			must.Match(t, "tokens", b.Status().Tokens > 0, true)
		})
	}
}
