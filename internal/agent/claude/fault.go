package claude

import (
	"net/http"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/event"
)

func (s *stream) fault() *event.Fault {
	fault := agent.NewFault(s.code(), s.result.message())
	switch {
	case fault.Code == event.CodeUsageLimit:
		fault.ResetAt, fault.Model = s.limit.refusedUntil(), modelOfWindow[s.limit.RateLimitType]
	case fault.Code == event.CodeNotLoggedIn:
		fault.Fix = "run `claude auth login`, or correct ANTHROPIC_API_KEY; `pawl doctor` examines any other login"
	case strings.HasPrefix(s.result.APIError, "tls_"):
		fault.Class, fault.Fix = event.SetupFault, "make Claude Code trust the certificate, as with NODE_EXTRA_CA_CERTS"
	}
	return fault
}

// code reads the CLI's own fields, the most specific first.
func (s *stream) code() event.Code {
	r := s.result
	switch {
	case r.TerminalReason == "budget_exhausted":
		return event.CodeTaskBudget
	case r.TerminalReason == "prompt_too_long":
		return event.CodeContextTooLong
	case r.StopReason == "refusal":
		return event.CodeRefused
	case r.APIError == "usage_limit_reached",
		r.APIStatus == http.StatusTooManyRequests && !s.limit.refusedUntil().IsZero():
		return event.CodeUsageLimit
	case r.APIError == "no_credential", r.APIError == "org_disabled_credential",
		s.apiError == "authentication_failed", s.apiError == "cloud_credential_error":
		return event.CodeNotLoggedIn
	case r.APIError == "connection_failed", r.APIError == "request_timeout", strings.HasPrefix(r.APIError, "tls_"):
		return event.CodeNetwork
	case s.apiError == "billing_error":
		return event.CodeNoCredit
	case r.APIStatus == http.StatusBadRequest && strings.Contains(r.Text, "usage limits"):
		return event.CodeNoCredit // a spending cap, which only the provider's message tells apart
	case s.apiError == "model_not_found":
		return event.CodeUnknownModel
	case r.APIStatus != 0:
		return agent.CodeOfStatus(r.APIStatus)
	case s.apiError == "rate_limit":
		return event.CodeRateLimit
	case s.apiError == "server_error":
		return event.CodeOverloaded
	case r.TerminalReason == "max_turns", r.TerminalReason == "api_error":
		return event.CodeAgentError
	}
	return event.CodeCrashed
}
