package event

// Code is the stable name of a reason why a task or a run did not go on.
type Code string

// Codes for an agent call that gave no answer.
const (
	CodeTimeout        Code = "timeout"
	CodeRefused        Code = "model_refused"
	CodeContextTooLong Code = "context_too_long"
	CodeAgentError     Code = "agent_error"

	CodeUsageLimit Code = "usage_limit"
	CodeRateLimit  Code = "rate_limit"
	CodeOverloaded Code = "overloaded"
	CodeNetwork    Code = "network"

	CodeCrashed  Code = "agent_crashed"
	CodeIdle     Code = "agent_silent"
	CodeProtocol Code = "protocol_violation"

	CodeNotLoggedIn  Code = "not_logged_in"
	CodeNoCredit     Code = "no_credit"
	CodeUnknownModel Code = "unknown_model"
	CodeAgentMissing Code = "agent_missing"
	CodeToolDenied   Code = "tool_denied"
)
