package core

import "pawl/internal/event"

// These lay something over a replayed state that its own ledger does not say. Such a state is for reading: no fact
// that is recorded in it may be stored.

// AssumePolicy puts a policy in force without opening the run, for a process that plans beside the one that holds it.
func (s *State) AssumePolicy(policy event.Policy) {
	s.Opened.Policy = policy
	s.reindex()
}

// IncludeCost adds to a series the cost of a unit's run that was given up, which is all that is left of that run.
func (s *State) IncludeCost(unit *State) { s.Usage = s.Usage.Plus(unit.Usage) }
