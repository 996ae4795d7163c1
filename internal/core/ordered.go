package core

import "slices"

// Ordered is a set of checks that stand in lists. One may need what the one
// before it built, so they run in turn, in one workspace.
type Ordered map[string]bool

// Note takes in a task's checks, if it has several.
func (o Ordered) Note(checks []string) {
	if len(checks) > 1 {
		for _, command := range checks {
			o[command] = true
		}
	}
}

// orderedChecks gives those that a task lists beside others, or that the settings list.
func (s *State) orderedChecks() Ordered {
	policy := s.policy()
	ordered := Ordered(setOf(slices.Concat(policy.TaskChecks, policy.FinalChecks, policy.Baseline)))
	for _, t := range s.Tasks {
		ordered.Note(t.Checks)
	}
	return ordered
}
