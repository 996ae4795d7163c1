package ndjson

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/testkit/must"
)

func TestViolationsEndTheProcessAndKeepTheWork(t *testing.T) {
	t.Parallel()
	huge := strings.Replace(claim("work", "hi"), `"size":2`, `"size":1073741825`, 1)
	for _, c := range []struct{ name, script, want string }{
		{"oversized line", `dd if=/dev/zero bs=1024 count=300 2>/dev/null`, "longer than 256 KiB"},
		{"bad JSON", `echo 'Starting up...'`, `not a JSON object: "Starting up..."`},
		{"unknown kind", `echo '{"kind":"ping"}'`, `unknown kind "ping"`},
		{"unknown event", `event builder.finished`, "builder.finished"},
		{"unknown status", `beat sleepy`, "sleepy"},
		{"echoed command", `printf '%s\n' "$line"`, "only pawl sends"},
		{"wrong correlation", `corr=other; built`, `correlation_id "other"`},
		{"wrong task", `task=u/2; built`, `task_id "u/2"`},
		{"wrong sender", `type=reviewer; built`, "agent_type reviewer"},
		{"another role's ending", `event spec.updated`, "does not answer implement"},
		{"wrong version", `built '"observed_version":{"snapshot_id":"snap-old"}'`, "snap-old"},
		{"error without a code", `event error`, "without payload.code"},
		{"false checksum", `built '` + claim("work", "ho") + `'`, "the file's is sha256:"},
		{"false early checksum", `event artifact.produced '` + claim("work", "ho") + `'; built`, "the file's is sha256:"},
		{"false size", `built '` + claim("work", "hello") + `'`, "size 5; the file's is 2"},
		{"missing file", `built '` + claim("nothing", "") + `'`, "not a file in the workspace"},
		{"parent path", `built '` + claim("a/../../work", "hi") + `'`, "leaves the workspace"},
		{"absolute path", `built '` + claim("WORKSPACE/work", "hi") + `'`, "leaves the workspace"},
		{"symlink", `printf hi >"$STAGE/out"; ln -s "$STAGE/out" link; built '` + claim("link", "hi") + `'`, "escapes"},
		{"named pipe", `mkfifo pipe; built '` + claim("pipe", "") + `'`, "not a regular file"},
		{"over 1 GiB", `built '` + huge + `'`, "limit is 1 GiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newPuppet(t, time.Minute)
			outcome := p.act(`printf hi >work; event builder.progress '"payload":{"cost_usd":0.5}'; ` + strings.ReplaceAll(c.script, "WORKSPACE", p.call.Dir))
			wantFault(t, outcome, event.ProcessFault, event.CodeProtocol, c.want)
			t.Log(outcome.Fault.Message)
			if work, _ := os.ReadFile(filepath.Join(p.call.Dir, "work")); string(work) != "hi" || outcome.Usage.CostUSD != 0.5 {
				t.Errorf("lost the work %q or its cost %v", work, outcome.Usage)
			}
			if alive(p.pid("pid")) {
				t.Error("the process lives on")
			}
			p.builds("built")
		})
	}
}

func TestReplies(t *testing.T) {
	t.Parallel()
	const review = `{"summary":"from the file","findings":[{"path":"a.go","line":3,"comment":"nil"}]}`
	findings := []event.Finding{{Path: "a.go", Line: 3, Comment: "nil"}}
	completed := func(payload string) string { return `event builder.completed '"payload":` + payload + `'` }
	p := newPuppet(t, time.Minute)
	for _, c := range []struct {
		role   event.Role
		script string
		want   event.Reply
	}{
		{event.Builder, completed(`{"subject":"feat: x","tests":{"status":"pass","summary":"3 ran"}}`),
			event.Reply{Verdict: event.Built, Subject: "feat: x", Tests: &event.TestReport{Passed: true, Summary: "3 ran"}}},
		{event.Builder, completed(`{"tests":{"status":"fail","allowed_failures":true}}`),
			event.Reply{Verdict: event.Built, Tests: &event.TestReport{AllowedFailures: true}}},
		{event.Builder, completed(`{"tests":{"status":"fail","summary":"1 red"}}`),
			event.Reply{Verdict: event.GaveUp, Summary: "the builder's tests failed: 1 red", Tests: &event.TestReport{Summary: "1 red"}}},
		{event.Builder, completed(`null`),
			event.Reply{Verdict: event.GaveUp, Summary: "the builder did not report its tests: builder.completed has no payload.tests"}},
		{event.Builder, completed(`{"tests":"pass"}`),
			event.Reply{Verdict: event.GaveUp, Summary: `the builder's payload.tests is malformed: "pass"; it needs a "status" of "pass" or "fail"`}},
		{event.Builder, completed(`{"question":"Which?"}`), event.Reply{Verdict: event.Asked, Summary: "Which?"}},
		{event.Builder, completed(`{"obsolete":"Gone."}`), event.Reply{Verdict: event.Obsolete, Summary: "Gone."}},
		{event.Reviewer, `event review.completed '"status":"approved","payload":null'`, event.Reply{Verdict: event.Approved}},
		{event.Reviewer, `event review.completed '"status":"changes_requested","payload":{"status":"approved"}'`, event.Reply{Verdict: event.ChangesRequested}},
		{event.Reviewer, `event review.completed '"status":"changes_requested","payload":` + review + `'`,
			event.Reply{Verdict: event.ChangesRequested, Summary: "from the file", Findings: findings}},
		{event.Reviewer, `mkdir reviews; printf %s '` + review + `' >reviews/1.json; event review.completed '"status":"changes_requested","payload":{"summary":"mine"},` + claim("reviews/1.json", review) + `'`,
			event.Reply{Verdict: event.ChangesRequested, Summary: "mine", Findings: findings}},
		{event.SpecMaintainer, `event spec.updated '"status":"success"'`, event.Reply{Verdict: event.SpecUpdated}},
		{event.SpecMaintainer, `event spec.no_changes_needed`, event.Reply{Verdict: event.SpecUnchanged}},
		{event.SpecMaintainer, `event spec.changes_requested '"payload":{"summary":"why"}'`, event.Reply{Verdict: event.ChangesRequested, Summary: "why"}},
		{event.Planner, `event orchestration.proposed_tasks '"payload":{"derived_tasks":[{"id":"b","title":"B","depends_on":["a"]}]}'`,
			event.Reply{Verdict: event.ProposedTasks, Proposal: &event.Proposal{Tasks: []event.ProposedTask{{ID: "b", Title: "B", DependsOn: []plan.TaskID{"a"}}}}}},
		{event.Planner, `event orchestration.needs_clarification '"payload":{"questions":["Why?"]}'`, event.Reply{Verdict: event.NeedsClarification, Questions: []string{"Why?"}}},
		{event.Planner, `event orchestration.plan_conflict '"payload":{"message":"A or B"}'`, event.Reply{Verdict: event.PlanConflict, Summary: "A or B"}},
	} {
		p.call.Role = c.role
		outcome := p.act(c.script)
		if diff := cmp.Diff(c.want, outcome.Reply); diff != "" || outcome.Fault != nil {
			t.Errorf("%s: fault %+v\n%s", c.script, outcome.Fault, diff)
		}
	}
}

func TestAReviewWithoutAKnownStatusNeverApproves(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	p.call.Role, p.call.Action = event.Reviewer, event.Review
	wantFault(t, p.act(`event review.completed '"status":"lgtm"'`), event.ProcessFault, event.CodeProtocol, "lgtm")
	wantFault(t, p.act(`event review.completed '"payload":{"status":"approved"}'`), event.ProcessFault, event.CodeProtocol, "without a status")
}

func TestErrorCodes(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	fail := func(fields string) agent.Outcome { return p.act(`event error '"payload":{` + fields + `}'`) }

	limited := fail(`"code":"usage_limit","retry_after_s":3600,"cost_usd":0.25`)
	wantFault(t, limited, event.ProviderFault, event.CodeUsageLimit, "usage_limit")
	if time.Until(limited.Fault.ResetAt) < 30*time.Minute || limited.Usage.CostUSD != 0.25 {
		t.Errorf("reset %v, usage %v", limited.Fault.ResetAt, limited.Usage)
	}
	login := fail(`"code":"not_logged_in","message":"no login","fix":"run mine login"`)
	wantFault(t, login, event.SetupFault, event.CodeNotLoggedIn, "no login")
	if login.Fault.Fix != "run mine login" {
		t.Errorf("fix %q", login.Fault.Fix)
	}
	wantFault(t, fail(`"code":"version_mismatch"`), event.ProcessFault, event.CodeProtocol, "version_mismatch")
	wantFault(t, fail(`"code":"oops","message":"429 rate limit"`), event.WorkFault, event.CodeAgentError, "oops: 429")
}

func TestOnlyNotesGetContent(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	big := strings.Repeat("\x00", maxNoteBytes+1024)
	outcome := p.act(`mkdir reviews spec_notes; printf old >code; event artifact.produced '` + claim("code", "old") + `'
		: >reviews/empty; event artifact.produced '` + claim("./reviews/empty", "") + `'
		dd if=/dev/zero of=spec_notes/big bs=1024 count=257 2>/dev/null; event artifact.produced '` + claim("spec_notes/big", big) + `'
		printf new >code; built '` + claim("code", "new") + `'`)
	got := map[string]string{}
	for _, artifact := range outcome.Artifacts {
		got[artifact.Path] = strings.TrimLeft(artifact.Content, "\x00")
	}
	if diff := cmp.Diff(map[string]string{"code": "", "reviews/empty": "[empty]", "spec_notes/big": "\n[1024 bytes cut]"}, got); diff != "" {
		t.Errorf("fault %+v\n%s", outcome.Fault, diff)
	}
}

func TestTheCommandCarriesTheCall(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, 1500*time.Millisecond)
	p.call.Role, p.call.Action, p.call.Restart = event.Planner, event.Intake, 2
	p.call.Rung = plan.Rung{Model: "opus", Thinking: plan.ThinkUltra}
	outcome := p.act(`echo "$PAWL_ROLE $type $PAWL_HEARTBEAT_S" >"$STAGE/env"; event orchestration.plan_conflict`)
	if env := p.read("env"); env != "planner orchestration 1.5" {
		t.Errorf("the process saw %q", env)
	}
	command := p.command()
	got, err := command.Call()
	must.Succeed(t, err)
	want := agent.Call{Key: "key", Task: "u/1", Role: event.Planner, Action: event.Intake, Rung: p.call.Rung,
		Attempt: 1, Round: 1, Restart: 2, Prompt: "the prompt", Inputs: p.call.Inputs}
	if diff := cmp.Diff(want, got) + cmp.Diff([]string{command.MessageID, "m1"}, outcome.MessageIDs); diff != "" {
		t.Error(diff)
	}
	if command.Version.SnapshotID != "snap-0123456789ab" {
		t.Errorf("version %+v", command.Version)
	}
}

func TestBigInputsGoByPath(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, time.Minute)
	p.call.Prompt, p.call.Inputs.Diff = strings.Repeat("p", 400<<10), strings.Repeat("+<\n", 100<<10)+"end"
	p.builds(`cp "$(printf %s "$line" | sed 's/.*"diff_path":"\([^"]*\)".*/\1/')" "$STAGE/diff"; built`)
	if inputs := p.command().Inputs; inputs["prompt"] != nil || inputs["prompt_path"] == nil || inputs["goal"] == nil {
		t.Errorf("inputs %s", inputs)
	}
	if p.read("diff") != p.call.Inputs.Diff {
		t.Error("the diff changed on its way")
	}
	if left, _ := os.ReadDir(p.call.Temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
