package core

import (
	"fmt"
	"slices"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// A land step moves the branch to the commits that have passed the gate.
func init() {
	stepTypes[event.StepLand] = StepType{Takes: TakesNothing, Doing: "moving the branch", output: outputAs[LandOutput]}
}

// LandOutput is empty: the step itself names the commits.
type LandOutput struct{}

// judge puts the landed tasks' edits of the spec before a person.
func (*LandOutput) judge(s *State, end stepEnd) {
	for _, t := range s.branch.landing {
		for _, edit := range t.proposals {
			id := s.NewID(event.FromProposal, len(end.done.Added))
			title := fmt.Sprintf("Change %s as %s proposes", s.policy().Spec, t.ID)
			end.done.Added = append(end.done.Added, Proposal(id, title, edit))
		}
	}
}

func (*LandOutput) apply(s *State, end stepEnd) { s.land(end.step.Landings, end.now) }

func (s *State) land(landings []event.Landing, now time.Time) {
	tasks := s.branch.landing
	s.branch.passed, s.branch.landing = nil, nil
	for i, landing := range landings {
		t := tasks[i]
		t.Stage, t.Commit, t.Finished = event.StageLanded, landing.Rev.Commit, now
		s.advance(t, landing.Rev)
		s.branch.newChecks = s.branch.newChecks && !t.writesCode()
		s.Landed = append(s.Landed, t)
		s.branch.suspects = slices.DeleteFunc(s.branch.suspects, func(id plan.TaskID) bool { return id == t.ID })
		if x := &s.index; t.replayed || !x.outdated && !t.removed && x.nodes[t.node].notOver > 0 {
			// A replay gets its own dependencies back. Any other task gained one while it landed, so the paths
			// through it end here.
			s.reindex()
		}
		s.touch(t)
	}
}
