package view

import (
	"slices"
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
)

// Graph is a run's dependencies by position: first the tasks, and then the
// units, phases or waves that others wait for as a whole.
type Graph struct {
	// Deps lists what each node waits for.
	Deps [][]plan.Node `json:"deps"`
	// Critical is the chain of nodes that takes longest, first to last. While
	// any task is open, it ends in one.
	Critical []plan.Node `json:"critical"`
}

func graphOf(s *core.State) Graph {
	graph, weights := s.Graph(), weightsOf(s)
	drawn := Graph{Deps: make([][]plan.Node, len(graph.Deps)), Critical: []plan.Node{}}
	finish, via := make([]time.Duration, len(graph.Deps)), make([]plan.Node, len(graph.Deps))
	last, anyOpen := plan.Node(-1), s.Remaining() > 0
	for _, n := range graph.Order() {
		drawn.Deps[n], via[n] = append([]plan.Node{}, graph.Deps[n]...), -1
		for _, dep := range graph.Deps[n] {
			if finish[dep] > finish[n] {
				finish[n], via[n] = finish[dep], dep
			}
		}
		if !graph.IsTask(n) {
			continue
		}
		finish[n] += weights[n]
		if s.Tasks[n].Over() != anyOpen && finish[n] > 0 && (last < 0 || finish[n] > finish[last]) {
			last = n
		}
	}
	for n := last; n >= 0; n = via[n] {
		drawn.Critical = append(drawn.Critical, n)
	}
	slices.Reverse(drawn.Critical)
	return drawn
}

// weightsOf gives the time that each task's steps have taken. An open task
// counts for no less than the average landed one.
func weightsOf(s *core.State) []time.Duration {
	usual := time.Minute
	if len(s.Landed) > 0 {
		var total time.Duration
		for _, t := range s.Landed {
			total += timeInSteps(s, t)
		}
		usual = max(1, total/time.Duration(len(s.Landed)))
	}
	weights := make([]time.Duration, len(s.Tasks))
	for i, t := range s.Tasks {
		weights[i] = timeInSteps(s, t)
		if !t.Over() {
			weights[i] = max(weights[i], usual)
		}
	}
	return weights
}

// timeInSteps counts the steps that dependents wait for: with the pipeline on, only builds and checks.
func timeInSteps(s *core.State, t *core.Task) (total time.Duration) {
	for _, span := range t.Spans {
		if !s.Opened.Policy.Pipeline || span.Kind == event.StepBuild || span.Kind == event.StepCheck {
			total += span.End.Sub(span.Start)
		}
	}
	return total
}
