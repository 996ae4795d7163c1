package kinds_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/plan"
)

func TestCommandGetsItsRequest(t *testing.T) {
	t.Parallel()
	b := shellBench(t, agent.Command, `cat > prompt
		echo $PAWL_TASK $PAWL_ROLE $PAWL_ACTION $PAWL_MODEL $PAWL_THINKING $PAWL_ATTEMPT $PAWL_KEY > variables
		printf '{"ok": false}\n{"ok": true, "subject": "Last", "cost_usd": 0.25}\nbye'`).at("opus", plan.ThinkUltra)
	b.call.Prompt = strings.Repeat("$(words) ", 40_000)
	equal(t, "outcome", b.run(), agent.Outcome{Reply: event.Reply{Verdict: event.Built, Subject: "Last"}, Usage: event.Usage{CostUSD: 0.25}})
	equal(t, "variables", b.read("variables"), "api#2 builder implement opus ultrathink 1 key1\n")
	equal(t, "the prompt arrived whole", b.read("prompt") == b.call.Prompt, true)
}

func TestCommandEndings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		role         event.Role
		script, want string
	}{
		{event.Builder, `echo 429 rate limit exceeded; echo '{"ok": true}'`, "built"},
		{event.Builder, `echo '{"level": "info"}'`, "built"},
		{event.Builder, `echo '{"ok": true, "cost_usd": -1}'; exit 1`, "built"},
		{event.Builder, `echo '{"ok": true, "cost_usd": 1e999, "retry_after_s": null}'`, "built"},
		{event.Builder, `echo '{"ok": false}'; head -c 9000000 /dev/zero`, "gave_up"},
		{event.Builder, `echo '{"ok": "yes"}'`, ""},
		{event.Builder, `exit 1`, "work/agent_error"},
		{event.Builder, `kill -9 $$`, "process/agent_crashed"},
		{event.Builder, `echo '{"retry_after_s": 0}'; exit 1`, "provider/rate_limit"},
		{event.Reviewer, `echo approved`, ""},
		{event.Reviewer, `echo '{"ok": true}'`, ""},
		{event.Reviewer, `exit 1`, "process/agent_crashed"},
	} {
		t.Run(c.script, func(t *testing.T) {
			outcome := expect(t, shellBench(t, agent.Command, c.script).as(c.role).run(), c.want)
			equal(t, "usage", outcome.Usage, event.Usage{})
		})
	}
}

func TestCommandFaultsCarryTheirCause(t *testing.T) {
	t.Parallel()
	fault := shellBench(t, agent.Command, `echo no compiler >&2; exit 7`).run().Fault
	equal(t, "message", fault.Message, "the agent exited with status 7 and gave no answer: no compiler")

	before := time.Now()
	fault = shellBench(t, agent.Command, `echo '{"retry_after_s": 3600}'`).run().Fault
	if fault.ResetAt.Before(before.Add(time.Hour)) || fault.ResetAt.After(time.Now().Add(time.Hour)) {
		t.Errorf("an hour's limit from %s ends at %s", before, fault.ResetAt)
	}
}

func TestCommandThatHangs(t *testing.T) {
	t.Parallel()
	b := shellBench(t, agent.Command, `cat reply; exec sleep 600`)
	b.call.Idle = 100 * time.Millisecond
	expect(t, b.run(), "process/agent_silent")
	b.call.Idle, b.call.Timeout = 0, 100*time.Millisecond
	expect(t, b.run(), "work/timeout")

	b.write("reply", `{"ok": false, "reason": "Too hard.", "cost_usd": 2}`+"\n")
	b.call.Timeout = 2 * time.Second
	expect(t, b.run(), "gave_up")

	ctx, cancel := context.WithCancel(t.Context())
	b.call.Report = func(agent.Activity) { cancel() }
	equal(t, "cost so far", expect(t, b.runUntil(ctx), "process/agent_crashed").Usage.CostUSD, 2)
}
