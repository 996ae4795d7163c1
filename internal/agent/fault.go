package agent

import (
	"net/http"
	"time"

	"pawl/internal/event"
)

// NewFault returns a fault of the class that its code belongs to, with a general
// fix where a person must act. The message is clipped to suit the ledger.
func NewFault(code event.Code, message string) *event.Fault {
	fault := &event.Fault{Class: event.WorkFault, Code: code, Message: Clip(message, maxSummaryBytes)}
	switch code {
	case event.CodeUsageLimit, event.CodeRateLimit, event.CodeOverloaded, event.CodeNetwork:
		fault.Class = event.ProviderFault
	case event.CodeCrashed, event.CodeIdle, event.CodeProtocol:
		fault.Class = event.ProcessFault
	case event.CodeNotLoggedIn:
		fault.Class, fault.Fix = event.SetupFault, "log in with the agent's own CLI, or correct its API key"
	case event.CodeNoCredit:
		fault.Class, fault.Fix = event.SetupFault, "add credit to the account that the agent uses"
	case event.CodeUnknownModel:
		fault.Class, fault.Fix = event.SetupFault, "name a model that this account can use, in pawl.yaml or in the task"
	}
	return fault
}

// Missing is the fault of an agent whose program cannot be run.
func Missing(message, fix string) *event.Fault {
	return &event.Fault{Class: event.SetupFault, Code: event.CodeAgentMissing, Message: message, Fix: fix}
}

// CodeOfStatus classifies the HTTP status with which a provider refused a request.
func CodeOfStatus(status int) event.Code {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return event.CodeNotLoggedIn
	case status == http.StatusPaymentRequired:
		return event.CodeNoCredit
	case status == http.StatusNotFound:
		return event.CodeUnknownModel
	case status == http.StatusRequestTimeout:
		return event.CodeNetwork
	case status == http.StatusRequestEntityTooLarge:
		return event.CodeContextTooLong
	case status == http.StatusTooManyRequests:
		return event.CodeRateLimit
	case status >= 500 && status < 600:
		return event.CodeOverloaded
	}
	return event.CodeAgentError
}

// maxPause bounds retry_after_s. It is longer than a weekly limit.
const maxPause = 31 * 24 * time.Hour

// Limited returns the fault of an agent that gave retry_after_s.
func Limited(retryAfterSeconds float64) *event.Fault {
	fault := NewFault(event.CodeRateLimit, "the agent reported a provider limit")
	if retryAfterSeconds > 0 {
		fault.ResetAt = time.Now().Add(time.Duration(min(retryAfterSeconds, maxPause.Seconds()) * float64(time.Second)))
	}
	return fault
}
