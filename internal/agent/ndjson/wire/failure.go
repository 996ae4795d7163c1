package wire

import (
	"cmp"
	"fmt"
	"slices"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// Failure is the payload of an error event.
type Failure struct {
	Code        event.Code `json:"code"`
	Message     string     `json:"message,omitempty"`
	Fix         string     `json:"fix,omitempty"`
	RetryAfterS float64    `json:"retry_after_s,omitempty"`
}

const (
	// versionMismatch comes from agents that serve one snapshot for as long as
	// they live, so a restart cures it.
	versionMismatch event.Code = "version_mismatch"

	maxFixBytes = 2 << 10
)

var knownCodes = []event.Code{
	event.CodeUsageLimit, event.CodeRateLimit, event.CodeOverloaded, event.CodeNetwork,
	event.CodeNotLoggedIn, event.CodeNoCredit, event.CodeUnknownModel,
	event.CodeCrashed, event.CodeProtocol,
	event.CodeRefused, event.CodeContextTooLong, event.CodeAgentError,
}

// Fault says what the failure costs. A code that pawl does not know is a failed attempt.
func (f Failure) Fault() *event.Fault {
	code, message := f.Code, cmp.Or(f.Message, string(f.Code))
	if !slices.Contains(knownCodes, code) {
		code, message = event.CodeAgentError, fmt.Sprintf("%s: %s", f.Code, cmp.Or(f.Message, "no message"))
	}
	if f.Code == versionMismatch {
		code = event.CodeProtocol
	}
	fault := agent.NewFault(code, message)
	if fault.Class == event.SetupFault {
		fault.Fix = cmp.Or(agent.Clip(f.Fix, maxFixBytes), fault.Fix)
	}
	if fault.Class == event.ProviderFault {
		fault.ResetAt = agent.Limited(f.RetryAfterS).ResetAt
	}
	return fault
}
