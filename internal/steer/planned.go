package steer

import "pawl/internal/event"

// Planned is one fact of a planning, on its way to the run's ledger.
type Planned struct {
	Opened   *event.PlanningOpened  `json:"opened,omitempty"`
	Asked    *event.PlannerAsked    `json:"asked,omitempty"`
	Answered *event.PlannerAnswered `json:"answered,omitempty"`
	Decided  *event.Decision        `json:"decided,omitempty"`
}

func (p *Planned) fact() event.Fact {
	switch {
	case p.Opened != nil:
		return p.Opened
	case p.Asked != nil:
		return p.Asked
	case p.Answered != nil:
		return p.Answered
	}
	return p.Decided
}
