package core_test

import (
	"testing"
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
)

func planningState(agents map[plan.AgentName]event.AgentPolicy) *core.State {
	s := core.New()
	s.Apply(event.Event{Fact: &event.PlanningOpened{ID: s.NextPlanningID()}})
	s.Opened.Policy.Agents = agents
	return s
}

func TestAPlannerThatNeverProposesIsGivenUpOn(t *testing.T) {
	for name, c := range map[string]struct {
		result      event.Result
		calls, keys int
	}{
		"crashes":    {event.Result{Fault: &event.Fault{Class: event.ProcessFault}}, 6, 1},
		"is limited": {event.Result{Fault: &event.Fault{Class: event.ProviderFault}}, 300, 1},
		"logged out": {event.Result{Fault: &event.Fault{Class: event.SetupFault}}, 1, 1},
		"times out":  {event.Result{Fault: &event.Fault{Class: event.WorkFault}}, 3, 3},
		"is silent":  {event.Result{}, 3, 3},
		"only asks":  {event.Result{Reply: event.Reply{Verdict: event.NeedsClarification, Questions: []string{"Why?"}}}, 11, 3},
	} {
		s, now, keys, calls := planningState(nil), time.Unix(0, 0), map[event.Key]bool{}, 0
		for held := false; !held && calls < 1000; calls++ {
			step, notBefore := s.NextPlannerCall("planner", now)
			keys[step.Key] = true
			if notBefore.After(now) {
				now = notBefore
			}
			s.Apply(event.Event{Time: now, Fact: &event.PlannerAsked{Step: step}})
			answer := s.JudgePlanner(c.result, nil, now)
			s.Apply(event.Event{Time: now, Fact: answer})
			held = answer.Hold != nil
		}
		if calls != c.calls || len(keys) != c.keys {
			t.Errorf("a planner that %s: %d calls under %d keys, want %d under %d", name, calls, len(keys), c.calls, c.keys)
		}
	}
}

func TestAFallbackTakesOverThePlannersKey(t *testing.T) {
	s, now := planningState(map[plan.AgentName]event.AgentPolicy{"planner": {Fallback: "spare"}}), time.Unix(0, 0)
	first, _ := s.NextPlannerCall("planner", now)
	s.Apply(event.Event{Time: now, Fact: &event.PlannerAsked{Step: first}})
	s.Apply(event.Event{Time: now, Fact: s.JudgePlanner(event.Result{Fault: &event.Fault{Class: event.ProviderFault, ResetAt: now.Add(time.Hour)}}, nil, now)})
	if next, notBefore := s.NextPlannerCall("planner", now); next.Key != first.Key || next.Call.Rung.Agent != "spare" || notBefore.After(now) {
		t.Errorf("got %+v at %v", next.Call, notBefore)
	}
}
