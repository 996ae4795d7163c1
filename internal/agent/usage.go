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

// Settle takes a conversation's running total and returns the part that no
// earlier Outcome gave, saving the checkpoint so that it is never given again.
func (c Call) Settle(conversation Checkpoint, total event.Usage) event.Usage {
	total = Believable(total)
	if total == (event.Usage{}) {
		return total
	}
	c.Save(Checkpoint{Session: conversation.Session, Reported: total})
	reported := conversation.Reported
	if total.InputTokens < reported.InputTokens {
		return total // the CLI lost its count and began again
	}
	return Believable(event.Usage{
		CostUSD:      total.CostUSD - reported.CostUSD,
		InputTokens:  total.InputTokens - reported.InputTokens,
		OutputTokens: total.OutputTokens - reported.OutputTokens,
	})
}
