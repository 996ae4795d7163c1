package core

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"pawl/internal/core/dialog"
	"pawl/internal/event"
	"pawl/internal/testkit/must"
)

// planningTrial is a random dialog: a planner that fails in every way, a person who types anything, and a run that
// is opened beside them.
type planningTrial struct {
	*trial
	// settled holds the keys whose calls are over, and open is the key that must be sent next, if any.
	settled map[event.Key]bool
	open    event.Key
	cost    float64
}

func TestRandomPlanningKeepsThePromises(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := &trial{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, s: New(), twin: New(), now: epoch, risk: 1}
			(&planningTrial{trial: r, settled: map[event.Key]bool{}}).run()
		})
	}
}

func (r *planningTrial) expect(ok bool, format string, args ...any) {
	r.t.Helper()
	if !ok {
		r.t.Fatalf(format, args...)
	}
}

// apply gives a fact to the state, and to its twin by way of JSON.
func (r *planningTrial) apply(fact event.Fact) {
	r.expect(event.Check(fact) == nil, "a replay would refuse it: %v", event.Check(fact))
	r.s.Apply(event.Event{Time: r.now, Fact: fact})
	decoded, _ := event.NewFact(fact.Type())
	r.expect(json.Unmarshal(must.Get(json.Marshal(fact)), decoded) == nil, "%v does not survive JSON", fact)
	r.twin.Apply(event.Event{Time: r.now, Fact: decoded})
}

func (r *planningTrial) openRun() {
	policy := r.randomPolicy()
	policy.RunBudgetUSD = 0
	r.apply(&event.RunOpened{Policy: policy})
}

func (r *planningTrial) openPlanning() {
	r.apply(&event.PlanningOpened{ID: r.s.NextPlanningID(), Instruction: "build it", At: rev("start")})
	r.open = ""
}

func (r *planningTrial) run() {
	r.openRun()
	r.openPlanning()
	for range 60 {
		if !r.s.Planning.Open() || r.chance(0.02) {
			r.openPlanning()
		}
		r.takeTurn()
	}
	// No state is a dead end: once the planner works and the person agrees, a plan is approved.
	r.calm = true
	if !r.s.Planning.Open() {
		r.openPlanning()
	}
	for turns := 0; r.s.Planning.Open(); turns++ {
		r.expect(turns < 10, "the dialog does not end")
		r.takeTurn()
	}
	r.expect(r.s.Planning.Stage == dialog.Approved, "the dialog ended at stage %d", r.s.Planning.Stage)
	r.expect(r.s.Usage.CostUSD == r.cost, "$%v is booked, and $%v was spent", r.s.Usage.CostUSD, r.cost)
}

func (r *planningTrial) takeTurn() {
	if r.s.Planning.Stage == dialog.AskPlanner {
		r.callPlanner()
		return
	}
	if approval := r.s.Planning.Unseen(); r.calm && approval != nil {
		r.apply(approval)
		return
	}
	line := "because"
	if !r.calm {
		line = pick(r.trial, "y", "m", "m", "1", "2", "0", "", "what?")
	}
	if command, err := r.s.Planning.Read(line); err == nil {
		r.apply(command)
	}
}

func (r *planningTrial) callPlanner() {
	step, notBefore := r.s.NextPlannerCall("claude", r.now)
	replayed, _ := r.twin.NextPlannerCall("claude", r.now)
	r.expect(reflect.DeepEqual(step, replayed), "a replay would call %+v, not %+v", replayed, step)
	r.expect(!r.settled[step.Key], "a finished call is paid for again")
	r.expect(r.open == "" || step.Key == r.open, "an unfinished call has changed its key")
	if notBefore.After(r.now) {
		r.now = notBefore
	}
	r.expect(!r.s.restsUntil(step.Call.Rung).After(r.now), "%s is called during its cool-down", step.Call.Rung)
	r.apply(&event.PlannerAsked{Step: step})
	if r.trouble(0.1) {
		r.openRun()
		r.expect(len(r.s.Flights()) == 0 && r.s.PlannerCall() != nil, "the run took the planner's call for its own")
	}

	turn := r.s.Planning.Turn
	result := r.answer()
	answer := r.s.JudgePlanner(result, r.examine, r.now)
	r.apply(answer)
	r.cost += result.Usage.CostUSD
	r.open = step.Key
	if r.s.Planning.Turn > turn {
		r.settled[step.Key], r.open = true, ""
	}
	r.expect(answer.Again == nil || len(answer.Problems) == 0, "a fault counts against the planner")
	r.expect(r.s.Hold == nil, "the planner's trouble holds the run")
	r.expect(r.s.Planning.Misses < maxMisses && r.s.PlannerRestarts() <= maxRestarts, "the planner is tried for ever")
}

func (r *planningTrial) answer() event.Result {
	result, failed := r.mishap(Job{Step: *r.s.PlannerCall()}, nil)
	result.Usage.CostUSD = pick[float64](r.trial, 0, 0.5, 1)
	switch {
	case failed:
	case r.trouble(0.2):
		result.Reply = event.Reply{Verdict: event.NeedsClarification, Questions: []string{"Why?", "How?"}}
	case r.trouble(0.1):
		result.Reply = event.Reply{Verdict: event.PlanConflict, Summary: "The documents disagree."}
	case !r.trouble(0.1):
		proposal := &event.Proposal{Tasks: []event.ProposedTask{{ID: "a"}, {ID: "b"}}}
		proposal.Candidates = pick(r.trial, nil, []event.PlanCandidate{{Path: "a.md"}, {Path: "b.md"}})
		result.Reply = event.Reply{Verdict: event.ProposedTasks, Proposal: proposal}
	}
	return result
}

func (r *planningTrial) examine(proposal *event.Proposal) (*event.Proposal, []string) {
	if r.trouble(0.3) {
		return nil, []string{"it has a cycle"}
	}
	return proposal, nil
}
