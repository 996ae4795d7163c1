package view_test

import (
	"testing"
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/testkit/workload"
	"pawl/internal/view"
)

// simulateWork runs a workload on a simulated clock, calls look as each build starts, and gives the end.
func simulateWork(w workload.Workload, jobs int, pipeline bool, look func(*core.State)) time.Time {
	tasks, sets := w.Plan()
	loaded := &event.PlanLoaded{Sets: sets}
	for _, task := range tasks {
		loaded.Tasks = append(loaded.Tasks, event.PlannedTask{Task: task})
	}
	s, durations := core.New(), w.Durations()
	s.Apply(event.Event{Fact: loaded})
	s.Apply(event.Event{Fact: &event.RunOpened{Policy: event.Policy{
		Jobs: jobs, CheckJobs: 4, Pipeline: pipeline, Rounds: 3, Builder: "a", Reviewer: "a",
		Agents: map[plan.AgentName]event.AgentPolicy{"a": {Ladder: []plan.Rung{{Model: "m"}}}},
	}}})
	return s.Simulate(time.Unix(0, 0), func(s *core.State, step event.Step) (event.Result, time.Duration) {
		switch step.Kind {
		case event.StepBuild:
			look(s)
			return s.Success(step), durations[step.Task]
		case event.StepReview:
			return s.Success(step), workload.ReviewTime(durations[step.Task])
		}
		return s.Success(step), time.Second
	})
}

func TestTimeLeftIsCloseToWhatTheRunThenTakes(t *testing.T) {
	for name, c := range map[string]struct {
		work     workload.Workload
		jobs     int
		pipeline bool
		within   float64
	}{
		"a chain":             {workload.Layers(20, 1), 4, true, 0.02},
		"a chain, no overlap": {workload.Layers(20, 1), 4, false, 0.02},
		"one job":             {workload.Layers(4, 5), 1, true, 0.02},
		"more work than jobs": {workload.Layers(1, 80), 4, true, 0.05},
		"a project":           {workload.Random(1, 45), 8, true, 0.2},
	} {
		t.Run(name, func(t *testing.T) {
			var at time.Time
			var left time.Duration
			end := simulateWork(c.work, c.jobs, c.pipeline, func(s *core.State) {
				if at.IsZero() && len(s.Landed) >= len(s.Tasks)/4 {
					at = s.Updated
					left, _ = view.TimeLeft(s, at)
				}
			})
			if ratio := float64(left) / float64(end.Sub(at)); ratio < 1-c.within || ratio > 1+c.within {
				t.Errorf("a quarter of the way in, %v were left and the estimate was %v", end.Sub(at), left)
			}
		})
	}
}

func TestTimeLeftIsUnknownBeforeABuildHasEndedAndAfterTheLast(t *testing.T) {
	var state *core.State
	var known []bool
	end := simulateWork(workload.Layers(2, 1), 4, true, func(s *core.State) {
		_, ok := view.TimeLeft(s, s.Updated)
		state, known = s, append(known, ok)
	})
	if _, after := view.TimeLeft(state, end); known[0] || !known[1] || after {
		t.Errorf("known at each build: %v, and at the end: %v", known, after)
	}
}

func BenchmarkTimeLeftOf10000Tasks(b *testing.B) {
	measured := false
	simulateWork(workload.Layers(200, 50), 8, true, func(s *core.State) {
		if !measured && len(s.Landed) >= len(s.Tasks)/2 {
			measured = true
			for b.Loop() {
				view.TimeLeft(s, s.Updated)
			}
		}
	})
}
