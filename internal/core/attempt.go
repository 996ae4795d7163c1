package core

import (
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// Attempt is one rung's try at a task. The task's id and Number name it.
type Attempt struct {
	// Number counts from 1, and goes on counting when a person has the task tried again.
	Number  int
	Started time.Time
	// Rung is the one that last built for it, which may be a fallback's. It is zero until a build has ended.
	Rung plan.Rung
	// Usage includes its reviews.
	Usage event.Usage

	// Work, Checks and Review are what its latest build, checks and review gave.
	Work   event.Change
	Checks []event.CheckRun
	Review event.Reply
}

// beginAttempts notes the start of the attempt that the task's position names.
func (t *Task) beginAttempts(now time.Time) {
	for len(t.Attempts) < t.Attempt {
		t.Attempts = append(t.Attempts, Attempt{Number: len(t.Attempts) + 1, Started: now})
	}
}

// attempt gives the record of an attempt. For one that never began it gives a blank that is not kept.
func (t *Task) attempt(number int) *Attempt {
	if number < 1 || number > len(t.Attempts) {
		return &Attempt{}
	}
	return &t.Attempts[number-1]
}

// latestAttempt gives the attempt that the task's work is from. A person's own work is from none.
func (t *Task) latestAttempt() *Attempt {
	if t.ByHand {
		return &Attempt{}
	}
	return t.attempt(len(t.Attempts))
}

// charge books an agent's call to its attempt.
func (t *Task) charge(call *event.Call, usage event.Usage) {
	attempt := t.attempt(call.Attempt)
	attempt.Usage = attempt.Usage.Plus(usage)
	if call.Role == event.Builder {
		attempt.Rung = call.Rung
	}
}
