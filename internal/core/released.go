package core

import "pawl/internal/event"

// pawl's first release stored no consequences: it worked them out during each replay. This file is the one migration
// from such records. It rewrites none of them, and a ledger may hold both sorts, so an old run can go on.

// consequencesIn gives the consequences that a fact holds, or else those that the first release drew from it.
//
// That release's rules are still today's. TestReleasedRecordsKeepTheirMeaning fails on the day that one of them
// changes; the old rule then moves into this file.
func (s *State) consequencesIn(fact event.Fact) *event.Consequences {
	f, ok := fact.(event.Consequential)
	switch {
	case !ok:
		return &event.Consequences{}
	case f.Consequences() == nil:
		return s.consequencesOf(fact)
	}
	return f.Consequences()
}
