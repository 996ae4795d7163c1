package intake_test

import (
	"slices"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/tools"
)

func TestClaudeCodePlansThroughToLandedCommits(t *testing.T) {
	t.Parallel()
	tools.Require(t, "claude")
	const proposal = `{"status": "proposed_tasks", "plan_candidates": [{"path": "docs/billing.md", "confidence": 1}],
		"derived_tasks": [{"id": "money", "title": "Make money", "files": ["money"], "check": "grep euros money"}]}`
	planning := func(r modelserver.Request) bool { return strings.Contains(r.Schema, "derived_tasks") }
	server := modelserver.Start(t, func(r modelserver.Request) modelserver.Turn {
		switch {
		case planning(r) && r.Has("The person: euros"):
			return modelserver.Answer(proposal)
		case planning(r):
			return modelserver.Answer(`{"status": "needs_clarification", "questions": ["Which currency?"]}`)
		case r.Has("Answered: euros"):
			return modelserver.Steps(modelserver.WriteFile("money", "euros\n"), modelserver.Say(`{"ok": true}`))(r)
		}
		return modelserver.Say(`{"ok": false, "reason": "the answer did not reach the builder"}`)
	})
	w := harness.New(t, map[string]string{"docs/billing.md": "# Billing\n"})
	w.Env = append(server.Home(t, modelserver.Claude).Env, "GIT_CONFIG_GLOBAL="+w.Home+"/.gitconfig", "GIT_CONFIG_NOSYSTEM=1")

	cmd := w.Command("pawl", "--no-review")
	cmd.Stdin = strings.NewReader("Implement docs/billing.md\neuros\ny\n")
	if console, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(console), "Planning has cost") {
		t.Fatalf("%v:\n%s", err, console)
	}
	if got := w.Git("log", "--format=%s", "main..pawl/specs-tasks"); got != "feat(billing): Make money\nchore: Plan billing" {
		t.Errorf("landed:\n%s", got)
	}
	for _, r := range server.Requests() {
		if planning(r) && (!r.Offers("Read") || slices.ContainsFunc([]string{"Write", "Edit", "Bash"}, r.Offers)) {
			t.Errorf("the planner has the tools %q", r.Tools)
		}
	}
}
