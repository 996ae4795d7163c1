// Package released_test holds pawl to the runs that a released build left behind: each opens as it did then, and goes
// on to its end with no finished step paid for again. It knows pawl only as a program.
package released_test

import (
	"encoding/json"
	"flag"
	"testing"

	"pawl/internal/testkit/must"
)

var recordWith = flag.String("record-with", "", "the absolute `path` of a released pawl, with which to record fixtures")

// status is the part of `pawl status --json` that tells what a run has done.
type status struct {
	Run, State, Plan, Branch string
	CostUSD                  float64 `json:"cost_usd"`
	Tasks                    []task
	PullRequests             []pullRequest `json:"pull_requests"`
}

type task struct {
	ID, Title, State, Stage, Origin, Model, Thinking, Commit string
	Attempts                                                 int
	CostUSD                                                  float64 `json:"cost_usd"`
}

type pullRequest struct {
	Number            int
	Unit, Run, Branch string
	Status            string `json:"orch_status"`
}

func parseStatus(t *testing.T, text string) (parsed status) {
	t.Helper()
	must.Succeed(t, json.Unmarshal([]byte(text), &parsed))
	return parsed
}

func (p *project) status() status { return parseStatus(p.t, p.Pawl(0, "status", "--json")) }

func TestARecordedRunOpensAndGoesOnToItsEnd(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, printed := restore(t, name)
			before := parseStatus(t, printed)

			must.Match(t, "the status", p.status(), before)
			p.contains(p.Pawl(0, "log"), scenario.log...)
			for _, task := range before.Tasks {
				p.contains(p.Pawl(0, "why", task.ID), task.ID)
				if task.Attempts > 0 {
					p.contains(p.Pawl(0, "log", task.ID), task.Title)
				}
			}
			p.contains(p.Pawl(0, "verify"), "is intact")

			scenario.finish(p)

			after := p.status()
			must.Match(t, "the run", after.Run, before.Run)
			must.Match(t, "the state", after.State, "complete")
			must.Match(t, "the agent's calls", p.calls(), scenario.calls)
			must.Match(t, "the cost", after.CostUSD, before.CostUSD+float64(len(scenario.calls)))
			expectFinishedTasksKept(t, before, after)
			p.contains(p.Pawl(0, "verify"), "is intact")
		})
	}
}

func expectFinishedTasksKept(t *testing.T, before, after status) {
	t.Helper()
	now := map[string]task{}
	for _, task := range after.Tasks {
		now[task.ID] = task
	}
	for _, task := range before.Tasks {
		if task.State == "complete" || task.State == "skipped" {
			must.Match(t, "the finished task "+task.ID, now[task.ID], task)
		}
	}
}

// TestRecord writes the fixtures. Record only a scenario that is new, and only with a released build:
//
//	go test ./e2e/released -run TestRecord/NAME -record-with /path/to/pawl
func TestRecord(t *testing.T) {
	if *recordWith == "" {
		t.Skip("needs -record-with")
	}
	t.Setenv("PAWL_TEST_BINARY", *recordWith)
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, scenario.files)
			scenario.record(p)
			p.save(name, scenario.about)
		})
	}
}
