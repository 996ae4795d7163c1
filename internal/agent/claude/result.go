package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// result is the last entry of a stream. An API failure has the subtype "success".
type result struct {
	IsError        bool            `json:"is_error"`
	Text           string          `json:"result"`
	Errors         []string        `json:"errors"`
	Structured     json.RawMessage `json:"structured_output"`
	TerminalReason string          `json:"terminal_reason"`
	StopReason     string          `json:"stop_reason"`
	APIError       string          `json:"api_error"`
	APIStatus      int             `json:"api_error_status"`
	Denials        []struct {
		ToolName string `json:"tool_name"`
	} `json:"permission_denials"`
	// CostUSD and ModelUsage are the conversation's running totals.
	CostUSD    float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct {
		InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int64
	} `json:"modelUsage"`
}

func (r *result) total() event.Usage {
	total := event.Usage{CostUSD: r.CostUSD}
	for _, used := range r.ModelUsage {
		total.InputTokens += used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens
		total.OutputTokens += used.OutputTokens
	}
	return total
}

func (r *result) message() string {
	return cmp.Or(r.Text, strings.Join(r.Errors, "; "), "Claude Code reported an error and no cause")
}

func (s *stream) outcome(ended agent.Ended) agent.Outcome {
	outcome := s.reported(ended)
	outcome.Windows = s.limit.windows()
	if !s.worked {
		s.call.BeforeWork(outcome.Fault)
	}
	return outcome
}

// reported gives no usage for a process that gave no result. After SIGINT or
// SIGTERM the CLI adds it to the total of the next resume; after SIGKILL it has
// no record of it.
func (s *stream) reported(ended agent.Ended) agent.Outcome {
	outcome := agent.Outcome{Model: s.model, Denied: s.denied, MessageIDs: []string{s.conversation.Session}}
	r := s.result
	if r == nil {
		outcome.Fault = ended.Fault(s.call)
		return outcome
	}
	outcome.Usage = s.call.Settle(s.conversation, r.total())
	for _, denial := range r.Denials {
		outcome.Denied = withDenied(outcome.Denied, denial.ToolName)
	}
	switch {
	case ended.Aborted != nil:
		outcome.Fault = ended.Aborted
	case !r.IsError && s.call.Role == event.Builder:
		outcome.Reply = agent.FinalReply(event.Builder, agent.LastObject(r.Text))
	case !r.IsError && r.Structured == nil:
		outcome.Reply = agent.NoVerdict("the model answered in text, without the structured reply: " + r.Text)
	case !r.IsError:
		outcome.Reply = agent.FinalReply(s.call.Role, r.Structured)
	case r.TerminalReason == "structured_output_retry_exhausted":
		outcome.Reply = agent.NoVerdict(r.message())
	case strings.HasPrefix(r.TerminalReason, "aborted") && !ended.Quit():
		outcome.Fault = ended.Fault(s.call) // the result only echoes pawl's own interrupt
	default:
		outcome.Fault = s.fault()
	}
	return outcome
}
