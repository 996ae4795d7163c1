package core_test

import (
	"testing"
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/testkit/workload"
)

func TestBuildsDoNotOutrunASlowGate(t *testing.T) {
	tasks, sets := workload.Layers(400, 1).Plan()
	loaded := &event.PlanLoaded{Sets: sets}
	for _, task := range tasks {
		loaded.Tasks = append(loaded.Tasks, event.PlannedTask{Task: task})
	}
	s := core.New()
	s.Apply(event.Event{Fact: loaded})
	s.Apply(event.Event{Fact: &event.RunOpened{Policy: event.Policy{Jobs: 4, CheckJobs: 4, Pipeline: true, Builder: "any"}}})
	deepest := 0
	s.Simulate(time.Time{}, func(s *core.State, step event.Step) (event.Result, time.Duration) {
		if deepest = max(deepest, len(step.Stack)); step.Kind == event.StepGate {
			return s.Success(step), time.Hour
		}
		return s.Success(step), time.Second
	})
	if !s.Finished() || deepest > 40 {
		t.Errorf("finished: %t, with up to %d tasks stacked", s.Finished(), deepest)
	}
}
