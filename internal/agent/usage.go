package agent

import (
	"math"

	"pawl/internal/event"
)

// Believable zeroes the figures that cannot be true, so that no agent can
// refund a budget or put into the ledger a number that JSON cannot hold.
func Believable(usage event.Usage) event.Usage {
	const maxCostUSD, maxTokens = 1e9, 1e15 // far below where sums overflow
	if math.IsNaN(usage.CostUSD) || usage.CostUSD < 0 || usage.CostUSD > maxCostUSD {
		usage.CostUSD = 0
	}
	for _, tokens := range []*int64{&usage.InputTokens, &usage.OutputTokens} {
		if *tokens < 0 || *tokens > maxTokens {
			*tokens = 0
		}
	}
	return usage
}

// Unreported is the part of a conversation's running total that no earlier
// Outcome gave. A total below what was reported has started again from zero.
func (c Checkpoint) Unreported(total event.Usage) event.Usage {
	total = Believable(total)
	if total.InputTokens < c.Reported.InputTokens {
		return total
	}
	return Believable(event.Usage{
		CostUSD:      total.CostUSD - c.Reported.CostUSD,
		InputTokens:  total.InputTokens - c.Reported.InputTokens,
		OutputTokens: total.OutputTokens - c.Reported.OutputTokens,
	})
}
