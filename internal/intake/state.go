// Package intake takes a sentence to an approved plan: a state machine over
// ledger facts, and the checks on what a planner proposes. It does no I/O.
package intake

import (
	"pawl/internal/event"
	"pawl/internal/plan"
)

// Stage is whose turn it is, and for what.
type Stage int

// The stages. A person has the turn from Clarify to Approve.
const (
	Consult Stage = iota
	Clarify
	Resolve
	ChooseDocument
	Approve
	Approved
	Cancelled
)

// State is one intake as the ledger describes it.
type State struct {
	event.IntakeOpened
	Stage Stage
	// Usage is what the planner has cost.
	Usage event.Usage

	// Questions have no answer yet, and Conflict no resolution.
	Questions                   []string
	Conflict                    string
	Clarifications, Resolutions []event.Exchange
	// Offer is the valid proposal so far, and Picked the part of it that the
	// person chose; empty is all.
	Offer  *event.Proposal
	Picked []plan.TaskID
	// Chosen is the document that the person named.
	Chosen string
	// More is set while the planner is to add to Offer.
	More bool
	// Problems are what was wrong with the last answer, which proposed Rejected.
	Problems []string
	Rejected *event.Proposal

	// Flight is the call that has no result yet.
	Flight *event.Step
	// Turn counts the finished keys, and Send the results of the present one.
	Turn, Send int
	// Misses counts the unusable answers in a row, and Rounds those that asked something.
	Misses, Rounds int
	Again          event.Again
	// Heard is set when the key's stored answer has been acted on, and must not be collected again.
	Heard bool

	correlation string
}

// Open reports whether there is an intake that is neither approved nor cancelled.
func (s *State) Open() bool { return s != nil && s.Stage < Approved }

// Apply takes in one fact of this intake.
func (s *State) Apply(fact event.Fact) {
	switch fact := fact.(type) {
	case *event.PlannerAsked:
		if s.Flight, s.Heard = &fact.Step, false; s.correlation == "" {
			s.correlation = fact.Key.Correlation()
		}
	case *event.PlannerAnswered:
		s.hear(fact)
	case *event.Decision:
		s.obey(fact)
	}
}

func (s *State) hear(answer *event.PlannerAnswered) {
	reply := &answer.Result.Reply
	s.Flight, s.Again, s.Usage = nil, event.Again{}, s.Usage.Plus(answer.Result.Usage)
	s.Send++
	switch {
	case answer.Again != nil:
		s.Again = *answer.Again
	case len(answer.Problems) > 0:
		s.Problems, s.Rejected = answer.Problems, reply.Proposal
		s.Turn, s.Send = s.Turn+1, 0
		if s.Misses++; answer.Hold != nil {
			s.Misses = 0
		}
	case answer.Offer != nil:
		s.Offer, s.Picked = answer.Offer, nil
		s.present()
	case reply.Verdict == event.PlanConflict:
		s.Stage, s.Conflict, s.Heard, s.Rounds = Resolve, reply.Summary, true, s.Rounds+1
	default:
		s.Stage, s.Questions, s.Heard, s.Rounds = Clarify, reply.Questions, true, s.Rounds+1
	}
	if answer.Hold != nil && s.More {
		// What was on offer is still good.
		s.present()
	}
}

// present puts the offer before the person.
func (s *State) present() {
	s.Turn, s.Send, s.Misses, s.Again = s.Turn+1, 0, 0, event.Again{}
	s.More, s.Problems, s.Rejected = false, nil, nil
	if s.Stage = Approve; s.Chosen == "" && len(s.Offer.Candidates) > 1 {
		s.Stage = ChooseDocument
	}
}

func (s *State) obey(d *event.Decision) {
	switch d.Choice {
	case event.ChooseClarify:
		s.Clarifications = append(s.Clarifications, event.Exchange{Question: s.Questions[0], Answer: d.Text})
		if s.Questions = s.Questions[1:]; len(s.Questions) == 0 {
			s.Stage = Consult
		}
	case event.ChooseResolve:
		s.Resolutions = append(s.Resolutions, event.Exchange{Question: s.Conflict, Answer: d.Text})
		s.Stage, s.Conflict = Consult, ""
	case event.ChooseDocument:
		// The tasks on offer come from the planner's first choice.
		if s.Stage = Approve; d.Text != s.Document() {
			s.Stage, s.Offer = Consult, nil
		}
		s.Chosen = d.Text
	case event.ChoosePick:
		s.Picked = d.Tasks
	case event.ChooseMore:
		s.Stage, s.More = Consult, true
	case event.ChooseApprove:
		s.Stage = Approved
	case event.ChooseCancel:
		s.Stage = Cancelled
	}
}

// Document is what the tasks on offer come from, if anything.
func (s *State) Document() string {
	if s.Chosen == "" && s.Offer != nil && len(s.Offer.Candidates) > 0 {
		return s.Offer.Candidates[0].Path
	}
	return s.Chosen
}

// Trail says how the unit in the given folder came to be.
func (s *State) Trail(unit, folder string) *event.Trail {
	return &event.Trail{
		Unit: unit, ApprovedPlan: folder, Document: s.Document(), Rationale: s.Offer.Notes, Instruction: s.Instruction,
		CorrelationID: s.correlation, Clarifications: s.Clarifications, ConflictResolutions: s.Resolutions,
	}
}
