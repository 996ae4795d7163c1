package core

import (
	"fmt"

	"pawl/internal/event"
)

// mustFollow panics on a fact that Apply could take in, but that would leave a
// state which nothing can read. No ledger that pawl wrote holds one.
func (s *State) mustFollow(fact event.Fact) {
	switch f := fact.(type) {
	case *event.StepStarted:
		if f.Kind.OfTask() && s.trackOf(&f.Step) == &s.branch.track {
			panic(fmt.Sprintf("there is no task %q", f.Task))
		}
	case *event.StepFinished:
		flight, started := s.flights[f.Key]
		if !started {
			return
		}
		for i, landing := range f.Result.Landings {
			if batch := flight.Step.Batch; i >= len(batch) || batch[i] != landing.Task {
				panic(fmt.Sprintf("%q was not at the gate", landing.Task))
			}
		}
	case *event.Decision:
		if t, known := s.byID[f.Task]; known && f.To != nil && f.To.Stage.Stuck() && t.Why == nil {
			panic(fmt.Sprintf("%s is %s for no reason", t.ID, f.To.Stage))
		}
	}
}
