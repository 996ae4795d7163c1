package core

import "pawl/internal/event"

// An upkeep has the spec maintainer bring the spec in line with approved work.
func init() {
	stepTypes[event.StepUpkeep] = StepType{
		OfTask: true, Takes: TakesAgent, Remote: true, output: outputAs[UpkeepOutput],
	}
}

// UpkeepOutput is the spec maintainer's edits.
type UpkeepOutput struct {
	// SpecEdit is the part that lands with the task, and SpecProposal the part that only a person may accept.
	SpecEdit     event.SpecEdit `json:"spec_edit,omitzero"`
	SpecProposal event.Change   `json:"proposal,omitzero"`
}

func (*UpkeepOutput) judge(s *State, end stepEnd) {
	t, result := end.task, &end.done.Result
	satisfied := result.Reply.Verdict == event.SpecUpdated || result.Reply.Verdict == event.SpecUnchanged
	if result.Fault != nil || !satisfied {
		s.decide(end.done, t, s.unsatisfied(t, result, "the spec maintainer", event.CodeSpecObjection))
		return
	}
	position := t.Position
	position.Upkept, position.Misses = true, 0
	s.decide(end.done, t, to(position, s.afterCheck(t, position)))
}

func (out *UpkeepOutput) apply(_ *State, end stepEnd) {
	end.task.hear(event.StepUpkeep, end.done.Result.Reply)
	end.task.propose(out.SpecProposal)
	end.task.SpecEdit = out.SpecEdit
}
