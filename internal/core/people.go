package core

import (
	"slices"

	"pawl/internal/event"
)

// Remaining counts the tasks that are not over.
func (s *State) Remaining() int { return s.indexed().open }

// Answerable reports whether a person's word alone can move the run on. A
// change of settings, such as a higher budget, takes a new process.
func (s *State) Answerable() bool {
	return slices.ContainsFunc(s.Tasks, func(t *Task) bool {
		why := s.Waits(t)
		return why != nil && why.Code != event.CodeTaskBudget && !t.Kind().Optional && s.Selected(t)
	})
}
