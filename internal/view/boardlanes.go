package view

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
)

// Lane is the steps that ran in one workspace.
type Lane struct {
	// Worker names the machine, where it was not this one.
	Worker string `json:"worker,omitempty"`
	// Slot is the workspace's number. It is 0 for a step that is under way,
	// since the ledger learns of the workspace with the result.
	Slot int   `json:"slot"`
	Bars []Bar `json:"bars"`
}

// Bar is one step on the timeline.
type Bar struct {
	// Task is a position in Status.Tasks, or -1 for a step of the whole branch.
	Task plan.Node      `json:"task"`
	Kind event.StepKind `json:"kind"`
	// Start and End are milliseconds since the run began.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Setback is set for a step that faulted, or sent its task back.
	Setback bool `json:"setback,omitempty"`
}

func lanesOf(s *core.State, live bool, now time.Time) []Lane {
	type place struct {
		worker string
		slot   int
	}
	bars := map[place][]Bar{}
	for i, t := range s.Tasks {
		for _, span := range t.Spans {
			if span.Slot == 0 {
				continue
			}
			bar := barOf(s, plan.Node(i), span.Kind, span.Start, span.End)
			bar.Setback = span.Fault != nil || slices.ContainsFunc(t.History, func(setback core.Setback) bool {
				return setback.Time.Equal(span.End)
			})
			at := place{span.Worker, span.Slot}
			bars[at] = append(bars[at], bar)
		}
	}
	lanes := []Lane{}
	byWorker := func(a, b place) int { return cmp.Or(cmp.Compare(a.worker, b.worker), a.slot-b.slot) }
	for _, at := range slices.SortedFunc(maps.Keys(bars), byWorker) {
		slices.SortStableFunc(bars[at], func(a, b Bar) int { return cmp.Compare(a.Start, b.Start) })
		// The tasks of a batch share one step at the gate.
		once := slices.CompactFunc(bars[at], func(a, b Bar) bool {
			return a.Kind == event.StepGate && a.Kind == b.Kind && a.Start == b.Start
		})
		lanes = append(lanes, Lane{Worker: at.worker, Slot: at.slot, Bars: once})
	}
	if live {
		lanes = append(lanes, lanesUnderWay(s, now)...)
	}
	return lanes
}

func lanesUnderWay(s *core.State, now time.Time) (lanes []Lane) {
	for _, flight := range s.Flights() {
		step := &flight.Step
		if core.TypeOf(step.Kind).Takes == core.TakesNothing {
			continue
		}
		id := step.Task
		if len(step.Batch) > 0 {
			id = step.Batch[0]
		}
		node, found := s.Graph().Find(id)
		if !found {
			node = -1
		}
		lanes = append(lanes, Lane{Worker: flight.Worker, Bars: []Bar{barOf(s, node, step.Kind, flight.Since, now)}})
	}
	return lanes
}

func barOf(s *core.State, task plan.Node, kind event.StepKind, start, end time.Time) Bar {
	return Bar{Task: task, Kind: kind, Start: start.Sub(s.Began).Milliseconds(), End: end.Sub(s.Began).Milliseconds()}
}
