package acp

import (
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// codeAuthRequired is the protocol's error for an agent that is not logged in.
const codeAuthRequired = -32000

func (c *conversation) outcome(response sdk.PromptResponse, err error, ended agent.Ended) agent.Outcome {
	c.seen.mu.Lock()
	defer c.seen.mu.Unlock()
	answer := c.seen.endMessage()
	// Cost is the session's running total, while tokens are the prompt's own.
	cost := c.call.Settle(c.checkpoint, event.Usage{CostUSD: c.seen.costUSD})
	outcome := agent.Outcome{
		Usage:      cost.Plus(tokens(response.Usage)),
		Model:      agent.ClipName(c.model),
		Denied:     c.seen.denied,
		MessageIDs: agent.WithName(nil, c.checkpoint.Session),
	}
	switch fault, refused := errors.AsType[*event.Fault](err); {
	case refused:
		outcome.Fault = fault
	case err != nil && !c.seen.responded:
		outcome.Fault = ended.Fault(c.call)
	case err != nil:
		outcome.Fault = agent.NewFault(event.CodeProtocol, "the agent's answer is not valid ACP: "+err.Error())
	case response.StopReason == sdk.StopReasonEndTurn:
		outcome.Reply = agent.FinalReply(c.call.Role, agent.LastObject(answer))
	case response.StopReason == sdk.StopReasonCancelled && !ended.Quit():
		outcome.Fault = ended.Fault(c.call)
	default:
		outcome.Fault = agent.NewFault(stopCode(response.StopReason),
			fmt.Sprintf("the agent stopped early: %q", response.StopReason))
	}
	// A reason to stop comes from the model, even if it said nothing.
	if err != nil && !c.seen.worked {
		c.call.BeforeWork(outcome.Fault)
	}
	return outcome
}

func stopCode(reason sdk.StopReason) event.Code {
	switch reason {
	case sdk.StopReasonRefusal:
		return event.CodeRefused
	case sdk.StopReasonMaxTokens:
		return event.CodeContextTooLong
	case sdk.StopReasonMaxTurnRequests:
		return event.CodeAgentError
	}
	return event.CodeProtocol
}

func tokens(usage *sdk.Usage) event.Usage {
	if usage == nil {
		return event.Usage{}
	}
	input := usage.InputTokens
	for _, cached := range []*int64{usage.CachedReadTokens, usage.CachedWriteTokens} {
		if cached != nil {
			input += *cached
		}
	}
	return agent.Believable(event.Usage{InputTokens: input, OutputTokens: usage.OutputTokens})
}

// classify explains a refused request. The protocol has a code only for a missing
// login. Gemini CLI gives the provider's HTTP status, and OpenCode a name.
func classify(refusal *sdk.RequestError) *event.Fault {
	var data struct{ ErrorName string }
	_ = json.Unmarshal(refusal.Data, &data) // each agent has its own shape
	fault := func(code event.Code) *event.Fault {
		return agent.NewFault(code, refusal.Message+" "+string(refusal.Data))
	}
	switch {
	case refusal.Code == codeAuthRequired:
		return fault(event.CodeNotLoggedIn)
	case data.ErrorName == "ContextOverflowError":
		return fault(event.CodeContextTooLong)
	case data.ErrorName == "APIError": // no status, and OpenCode has already retried what may pass
		lasting := fault(event.CodeAgentError)
		lasting.Class, lasting.Fix = event.SetupFault, "check the agent's login, credit and model"
		return lasting
	}
	return fault(agent.CodeOfStatus(refusal.Code))
}
