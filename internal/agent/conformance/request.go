package conformance

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
)

const (
	readmeFile = "README.md"
	readme     = "# Greeter\n\nThe file hello.txt holds the word hello.\n"
	specFile   = "SPEC.md"
	spec       = readme + "\n## Changelog\n"

	helloFile = "hello.txt"
	title     = "Add hello.txt"
	goal      = "Create the file hello.txt, holding the one line: hello"
	diff      = "--- /dev/null\n+++ b/hello.txt\n@@ -0,0 +1 @@\n+hello\n"
)

// request is the smallest real piece of work for role, under a key that no
// agent has seen before.
func request(role event.Role, call agent.Call) agent.Call {
	call.Key = event.Key(fmt.Sprintf("%x", sha256.Sum256([]byte(rand.Text()))))
	call.Task, call.Role, call.Attempt, call.Round = "agent-check", role, 1, 1
	call.Inputs = agent.Inputs{
		Title: title, Goal: goal, Checks: []string{"grep -qx hello hello.txt"}, Files: []string{helloFile},
	}
	var text, reply string
	switch role {
	case event.Builder:
		call.Action = event.Implement
		text, reply = goal, `{"ok": true}, or {"ok": false, "reason": "why not"}`
	case event.Reviewer:
		call.Action, call.Inputs.Diff = event.Review, diff
		text = "Review this change. Change no file.\n\nThe task: " + goal + "\n\n" + diff
		reply = `{"status": "approved" or "changes_requested", "summary": "why", "findings": []}`
	case event.SpecMaintainer:
		call.Action, call.Inputs.Diff, call.Inputs.SpecPath = event.UpdateSpec, diff, specFile
		text = "Note this change in one line under ## Changelog in " + specFile +
			", unless it is there. Change nothing else.\n\n" + diff
		reply = `{"status": "updated" or "no_changes_needed", "summary": "what you did"}`
	case event.Planner:
		call.Action, call.Inputs = event.Intake, plannerInputs()
		text = "Plan one task for this request. Change no file.\n\nThe request: " + goal
		reply = `{"status": "proposed_tasks", "derived_tasks": ` +
			`[{"id": "1", "title": "one line", "files": ["a path"], "check": "a shell command"}]}`
	}
	call.Prompt = text + "\n\nEnd your answer with one JSON object on a line of its own: " + reply + "\n"
	return call
}

func plannerInputs() agent.Inputs {
	return agent.Inputs{UserInstruction: goal, Discovery: &agent.Discovery{
		Root: ".", Strategy: "agent-check", SearchPaths: []string{"."}, GeneratedAt: time.Now().UTC(),
		Candidates: []agent.Candidate{{
			Path: readmeFile, Score: 1, Reason: "it describes the project", Headings: []string{"Greeter"},
		}},
	}}
}
