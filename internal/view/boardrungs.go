package view

import (
	"cmp"
	"maps"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
)

// RungRecord is how the attempts on one rung went.
type RungRecord struct {
	// Name is the rung as model/thinking, after its agent if that is not the builder.
	Name string `json:"name"`
	// Attempts counts those that are over, and Landed those of them that landed.
	Attempts int `json:"attempts"`
	Landed   int `json:"landed"`
	// CostUSD and Tokens include the attempts' reviews, and attempts under way.
	CostUSD float64 `json:"cost_usd"`
	Tokens  int64   `json:"tokens,omitempty"`
}

func rungsOf(s *core.State) []RungRecord {
	records, usages := map[plan.Rung]RungRecord{}, map[plan.Rung]event.Usage{}
	for _, t := range s.Tasks {
		standsStill := t.Over() || t.Stage == event.StageFailed || t.Stage == event.StagePending
		for _, a := range t.Attempts {
			if a.Rung == (plan.Rung{}) {
				continue
			}
			record := records[a.Rung]
			if a.Number < t.Attempt || standsStill {
				record.Attempts++
			}
			if a.Number == t.Attempt && t.Complete() && !t.ByHand {
				record.Landed++
			}
			records[a.Rung], usages[a.Rung] = record, usages[a.Rung].Plus(a.Usage)
		}
	}
	policy := &s.Opened.Policy
	rungs := []RungRecord{}
	for _, rung := range inLadderOrder(slices.Collect(maps.Keys(records)), policy.Agents[policy.Builder].Ladder) {
		record := records[rung]
		record.Name, record.CostUSD, record.Tokens = rung.String(), dollars(usages[rung]), tokens(usages[rung])
		if rung.Agent != policy.Builder && rung.Model != "" {
			record.Name = string(rung.Agent) + " " + record.Name
		}
		rungs = append(rungs, record)
	}
	return rungs
}

// inLadderOrder sorts rungs; those off the ladder come first.
func inLadderOrder(rungs, ladder []plan.Rung) []plan.Rung {
	slices.SortFunc(rungs, func(a, b plan.Rung) int {
		return cmp.Or(
			slices.Index(ladder, a)-slices.Index(ladder, b),
			cmp.Compare(a.Agent, b.Agent),
			cmp.Compare(a.String(), b.String()),
		)
	})
	return rungs
}
