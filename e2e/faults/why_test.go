package faults_test

import (
	"testing"

	"pawl/internal/testkit/scene"
)

func TestWhyExplainsEachWaitInALiveRun(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "jobs: 1", Checks: []string{"", "", "", ""}, Agent: "tell working; await go; touch $unit",
		Files: map[string]string{"specs/tasks/b/IMPLEMENTATION_PLAN.md": "---\nunit: b\ndepends_on: [a]\n---\n"},
	})
	run := p.Start("run", "--unit", "b", "--unit", "c")
	p.Await("working")
	for task, says := range map[string]string{
		"a/1": "its build has been running for", "b/1": "it waits for a/1", "c/1": "it waits for its turn", "d/1": "not among the selected tasks",
	} {
		p.Says(p.Pawl(0, "why", task), "^Now: .*"+says)
	}
	p.Pawl(0, "pause")
	p.Says(p.Pawl(0, "why", "c/1"), "the run is paused; `pawl resume` goes on")
	p.Pawl(0, "resume")
	p.Tell("go")
	run.Expect(0)
	p.Says(p.Pawl(0, "why", "a/1"), "^State: complete", "^Commit: ")
}
