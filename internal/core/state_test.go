package core

import (
	"testing"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/testkit/workload"
)

func TestAMergeIsNotLostBehindWaitingTasks(t *testing.T) {
	w := workload.Layers(2, 2*lookAhead)
	policy := defaults(4*lookAhead, false)
	s := replay(opening(policy, planOf(w.Plan())))
	for step, ok := s.Next(epoch); ok; step, ok = s.Next(epoch) {
		s.Apply(event.Event{Time: epoch, Fact: &event.StepStarted{Step: step}})
	}
	s.Apply(event.Event{Time: epoch, Fact: &event.RunOpened{Policy: policy}})
	s.Apply(event.Event{Time: epoch, Fact: s.Merge("theirs", event.Change{Base: s.Tip, Head: rev("merged")}, []string{"a.go"})})
	if s.Simulate(epoch, timed(w)); !s.Finished() || s.Landed[0].Origin() != event.FromMerge {
		t.Errorf("%d of %d tasks landed, and the merge must be the first", len(s.Landed), len(s.Tasks))
	}
}

func TestJobsAreKeptOnlyForAShortCheck(t *testing.T) {
	tasks := []plan.Task{task("a"), task("b", "a"), task("c", "b"), task("long"), task("minor")}
	s := replay(opening(defaults(2, false), planOf(tasks, nil)))
	s.Simulate(epoch, func(s *State, step event.Step) (event.Result, time.Duration) {
		if step.Kind == event.StepCheck || step.Task == "long" {
			return s.Success(step), time.Hour
		}
		return s.Success(step), 100 * time.Second
	})
	if minor, _ := s.Task("minor"); minor.Attempts[0].Started.Sub(epoch) != 110*time.Second {
		t.Errorf("the waiting task began at %v, want a tenth of a build after that build", minor.Attempts[0].Started.Sub(epoch))
	}
}

func TestDescribesAndProgress(t *testing.T) {
	w := workload.Layers(2, 2)
	loaded := planOf(w.Plan())
	s := replay(opening(defaults(4, false), loaded))
	changed := planOf(w.Plan())
	changed.Tasks[3].Digest = "edited"
	if len(s.ChangePlan(loaded)) != 0 || len(s.ChangePlan(changed)) != 1 {
		t.Error("only the plan that was loaded describes the run")
	}
	s.Simulate(epoch, timed(w))
	progress := s.Progress()
	if len(progress) != 4 {
		t.Fatalf("%d tasks made progress, want 4", len(progress))
	}
	for i, p := range progress {
		if lastOfUnit := i%2 == 1; (p.Group != nil) != lastOfUnit {
			t.Errorf("%s has group progress %v", p.Task, p.Group)
		}
	}
}
