package view

import (
	"strings"

	"pawl/internal/event"
	"pawl/internal/phrase"
)

// Offer is a plan as it is put before a person.
type Offer struct {
	Forecast
	// Before is set when the offer only changes a plan's dependencies.
	Before *Forecast
	// Proposed counts the planner's tasks, picked or not.
	Proposed        int
	Document, Notes string
	// After names the units that the tasks wait for.
	After []string
	// EveryTask and Final are the project's own checks.
	EveryTask, Final []string
	Cost             string
}

// UsageCost gives what calls have cost, or "" if nothing is known.
func UsageCost(usage event.Usage) string { return Cost(dollars(usage), tokens(usage)) }

// PlannerSetback says why the planner will be asked again with no person's word, or is "".
func PlannerSetback(answer *event.PlannerAnswered) string {
	switch {
	case answer.Hold != nil:
		return answer.Hold.Message
	case answer.Cooldown != nil:
		return restsUntil(answer.Cooldown)
	case len(answer.Problems) > 0:
		return "The answer goes back to the planner:\n- " + strings.Join(answer.Problems, "\n- ")
	case answer.Result.Fault != nil:
		return "The planner will be restarted: " + answer.Result.Fault.Message
	}
	return ""
}

func (st *story) planned(answer *event.PlannerAnswered) {
	reply := &answer.Result.Reply
	switch setback := PlannerSetback(answer); {
	case setback != "":
		st.add(LineNote, "", "", "%s", setback)
	case answer.Offer != nil:
		st.add(LineNote, "", "", "the planner proposes %s", phrase.Count(len(answer.Offer.Tasks), "task"))
	case !answer.Result.Interrupted:
		st.add(LineNote, "", "", "the planner asks: %s", strings.Join(reply.Questions, " ")+reply.Summary)
	}
}
