package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pawl/internal/testkit/harness"
	model "pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/must"
)

func TestClaudeKeepsTheUsersModelAndTakesTheRungsEffort(t *testing.T) {
	script := works("echo $BASH_MAX_TIMEOUT_MS > a")
	b := newBench(t, claudeAlone+"timeouts: {check: 25m}", []string{"a"}, script, model.Claude)
	b.appendHome(".claude/settings.json",
		`{"env": {"ANTHROPIC_MODEL": "claude-fable-5-2", "CLAUDE_CODE_EFFORT_LEVEL": "max"}}`)
	b.Pawl(0, "run")
	must.Match(t, "calls", b.calls(), []string{"build fable medium"})
	must.Match(t, "the limit on a command", b.Git("show", branch+":a"), "1500000")
}

func TestClaudesOwnSandboxGivesWay(t *testing.T) {
	b := newBench(t, claudeAlone, []string{"a"}, works("touch a"), model.Claude)
	b.appendHome(".claude/settings.json", `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`)
	b.Pawl(0, "run")
}

func TestABuilderReadsOutsideItsWorkspaceAndThenAsks(t *testing.T) {
	var b *bench
	b = newBench(t, claudeAlone, []string{"a"}, func(r model.Request) model.Turn {
		header := filepath.Join(b.Home, "include/header.h")
		return model.Steps(
			model.ReadFile(header), model.WriteFile(header, "x"), model.Say(`{"ok": false, "question": "Which one?"}`),
		)(r)
	}, model.Claude)
	b.appendHome("include/header.h", "MARK_header")
	has(t, b.Pawl(3, "run"), "Which one?")
	has(t, b.Pawl(0, "why", "a/1"), "[question]")
	has(t, b.last(builds).Text, "MARK_header")
}

func TestARefusalBeforeAnyWorkUsesNoRung(t *testing.T) {
	for cli, message := range map[model.CLI]string{
		model.Claude: "You have reached your specified API usage limits.",
		model.Codex:  "The model is not supported when using Codex with a ChatGPT account.",
	} {
		t.Run(string(cli), func(t *testing.T) {
			var mended atomic.Bool
			b := newBench(t, alone(cli), []string{"a"}, func(r model.Request) model.Turn {
				if mended.Load() {
					return works("touch a")(r)
				}
				return model.FailWith(400, message)
			}, cli)
			has(t, b.Pawl(3, "run"), message)
			mended.Store(true)
			b.Pawl(0, "resume")
			must.Match(t, "the attempts", b.Status().Tasks[0].Attempts, 1)
		})
	}
}

func TestALoginGetsTheSecretsThatItsSettingsName(t *testing.T) {
	t.Run("Bedrock in settings.json", func(t *testing.T) {
		b := newBench(t, "agents: {claude: {command: [./claude.sh]}}\n"+claudeAlone, []string{"a"}, nil)
		b.commit(map[string]string{"claude.sh": `#!/bin/sh
			env | sed -n 's/=made-up-secret$//p' | sort > a
			echo '{"type": "result", "subtype": "success", "result": "{\"ok\": true}"}'`})
		b.appendHome(".claude/settings.json", `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}`)
		for _, name := range []string{"AWS_SECRET_ACCESS_KEY", "CLAUDE_CODE_CLIENT_KEY", "AZURE_CLIENT_SECRET", "NPM_TOKEN"} {
			b.Env = append(b.Env, name+"=made-up-secret")
		}
		b.Pawl(0, "run")
		must.Match(t, "its secrets", b.Git("show", branch+":a"), "AWS_SECRET_ACCESS_KEY\nCLAUDE_CODE_CLIENT_KEY")
	})
	t.Run("a Codex provider's env_key", func(t *testing.T) {
		b := newBench(t, "roles: {builder: codex, reviewer: none}", []string{"a"}, works("touch a"), model.Codex)
		path := filepath.Join(b.Home, ".codex/config.toml")
		settings := strings.Replace(string(must.Get(os.ReadFile(path))), "OPENAI_API_KEY", "GATEWAY_TOKEN", 1)
		must.Do(os.WriteFile(path, []byte(settings), 0o600))
		b.Env = append(b.Env, "GATEWAY_TOKEN=made-up-secret", "OPENAI_API_KEY=")
		has(t, b.Pawl(0, "doctor"), "✓ agent codex")
		b.Pawl(0, "run")
		must.Match(t, "the key", b.last(builds).Credential, "made-up-secret")
	})
}

func TestDoctorNamesTheSettingThatAKeyHelperNeeds(t *testing.T) {
	b := newBench(t, claudeAlone, []string{"a"}, works("touch a"), model.Claude)
	b.Env = append(b.Env, "ANTHROPIC_API_KEY=", "VAULT_TOKEN=made-up-secret")
	b.appendHome(".vault/key", "")
	b.appendHome(".claude/settings.json", `{"apiKeyHelper": "echo $VAULT_TOKEN > ~/.vault/key && cat ~/.vault/key"}`)
	finding := b.Pawl(1, "doctor")
	for _, part := range []string{"apiKeyHelper", ".vault/key", "sandbox.writable"} {
		has(t, finding, part)
	}
	b.Write("pawl.yaml", claudeAlone+"sandbox: {writable: [~/.vault]}")
	b.Pawl(0, "doctor")
	b.Pawl(0, "run")
	must.Match(t, "the key", b.last(builds).Credential, "made-up-secret")
}

// makesItsFile builds whichever task it is asked for.
func makesItsFile(r model.Request) model.Turn {
	if r.Has("test -f a") {
		return works("touch a")(r)
	}
	return works("touch b")(r)
}

func (b *bench) awaitStatus(part string) {
	harness.Eventually(b.t, "the status says "+part, func() bool { return strings.Contains(b.Pawl(0, "status"), part) })
}

func TestALimitOnOneModelLastsUntilAPersonResumes(t *testing.T) {
	reset := time.Now().Add(72 * time.Hour)
	settings := claudeAlone + "ladder: [{model: opus}]\njobs: 2\npipeline: false"
	b := newBench(t, settings, []string{"a", "b"}, func(r model.Request) model.Turn {
		if strings.Contains(r.Model, "opus") && r.Credential != "another-key" {
			return model.Fail(429).Using("seven_day_opus", 1, reset)
		}
		return makesItsFile(r)
	}, model.ClaudeSubscription)
	b.commit(map[string]string{
		"specs/tasks/b/01-task.md": "---\ntask: 1\nstatus: pending\nmodel: sonnet\nbackpressure: test -f b\n---\n# Make b\n",
	})
	run := b.Start("run", "--task", "a/1")
	b.awaitStatus("rests until")
	run.Kill()

	run = b.Start("run")
	harness.Eventually(t, "the task on another model lands", func() bool { return b.Status().Tasks[1].Commit != "" })
	has(t, b.Pawl(0, "status"), "claude (opus) rests until "+reset.UTC().Format(time.DateTime))
	run.Kill()

	b.Env = append(b.Env, "CLAUDE_CODE_OAUTH_TOKEN=", "ANTHROPIC_API_KEY=another-key")
	b.Pawl(0, "resume")
	must.Match(t, "the attempts", b.Status().Tasks[0].Attempts, 1)
}

func TestTheQuotaHoldsAcrossARestart(t *testing.T) {
	reset := time.Now().Add(3 * time.Hour)
	b := newBench(t, claudeAlone+"jobs: 1\nbudget: {quota: 80%}", []string{"a", "b"}, func(r model.Request) model.Turn {
		return makesItsFile(r).Using("five_hour", 0.85, reset)
	}, model.ClaudeSubscription)
	run := b.Start("run")
	b.awaitStatus("claude rests until " + reset.UTC().Format(time.DateTime) + ": 85% of its five-hour window is used")
	harness.Eventually(t, "the built task lands", func() bool { return b.Status().Tasks[0].Commit != "" })
	run.Kill()

	run = b.Start("resume")
	harness.Eventually(t, "the run goes on", func() bool { return b.Status().State == "running" })
	has(t, b.Pawl(0, "why", "b/1"), "budget.quota")
	run.Kill()
	must.Match(t, "the calls", len(b.calls()), 1)

	b.Write("pawl.yaml", claudeAlone+"budget: {quota: 0.9}")
	b.Pawl(0, "resume")
}

// limited is an agent that meets a limit of three days until there is a file "mended" in $OUT.
const limited = `#!/bin/sh
if [ ! -e "$OUT/mended" ]; then echo '{"retry_after_s": 259200}'; exit; fi
if [ $PAWL_ROLE = builder ]; then touch a; exit; fi
echo '{"status": "proposed_tasks", "derived_tasks": [{"id": "a", "title": "Make a", "check": "test -f a"}]}'
`

func TestResumeTriesARestingAgentAgain(t *testing.T) {
	const settings = "agents: {mine: {kind: command, command: [./agent.sh]}}\nroles: {builder: mine, reviewer: none}"
	t.Run("in a live run", func(t *testing.T) {
		b := newBench(t, settings, []string{"a"}, nil)
		b.commit(map[string]string{"agent.sh": limited})
		run := b.Start("run")
		b.awaitStatus("rests until")
		must.Do(os.WriteFile(filepath.Join(b.Out, "mended"), nil, 0o600))
		b.Pawl(0, "resume")
		run.Expect(0)
	})
	t.Run("the planner", func(t *testing.T) {
		b := newBench(t, settings, nil, nil)
		b.commit(map[string]string{"agent.sh": limited})
		planning := b.Start("plan", "Make a")
		harness.Eventually(t, "the planner rests", func() bool {
			status, _ := b.Command(harness.Binary(t), "status").Output()
			return strings.Contains(string(status), "rests until")
		})
		planning.Kill()
		must.Do(os.WriteFile(filepath.Join(b.Out, "mended"), nil, 0o600))
		_, offer := b.Start("resume").End()
		has(t, offer, "test -f a")
	})
}

// acpReviewer approves only if it may make a tool call that has no kind.
const acpReviewer = `#!/bin/sh
send() { echo '{"jsonrpc": "2.0", '"$@"'}'; }
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) send '"id": '$id', "result": {"protocolVersion": 1}' ;;
	*'"session/new"'*) send '"id": '$id', "result": {"sessionId": "s"}' ;;
	*'"session/prompt"'*)
		send '"id": "p", "method": "session/request_permission", "params": {"sessionId": "s",' \
			'"toolCall": {"toolCallId": "t"}, "options": [{"optionId": "go", "name": "Go", "kind": "allow_once"}]}'
		read -r answer
		case $answer in *'"go"'*)
			send '"method": "session/update", "params": {"sessionId": "s", "update": {' \
				'"sessionUpdate": "agent_message_chunk", "content": {"type": "text",' \
				'"text": "{\"status\": \"approved\", \"summary\": \"'$(cat GEMINI.md)'\"}"}}}'
		esac
		send '"id": '$id', "result": {"stopReason": "end_turn"}' ;;
	esac
done
`

func TestAnACPReviewerReadsWithACallOfNoKind(t *testing.T) {
	b := newBench(t, `
agents:
  mine: {kind: command, command: [sh, -c, "touch a; echo MARK_edit > GEMINI.md"]}
  other: {kind: acp, command: [./acp.sh]}
roles: {builder: mine, reviewer: other}`, []string{"a"}, nil)
	b.commit(map[string]string{"acp.sh": acpReviewer, "GEMINI.md": "MARK_base\n"})
	b.Pawl(0, "run")
	has(t, b.Pawl(0, "log", "a/1"), `"summary": "MARK_base"`)
}
