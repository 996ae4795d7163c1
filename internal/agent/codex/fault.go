package codex

import (
	"fmt"
	"strings"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// classify explains a failed turn. Codex gives no code, so this goes by how the
// CLI's own error field begins. Nothing that a model or a tool wrote gets there.
func classify(message, model string, now time.Time) *event.Fault {
	fault := agent.NewFault(codeOf(strings.ReplaceAll(message, "’", "'")), message)
	switch fault.Code {
	case event.CodeUsageLimit:
		fault.ResetAt = resetTime(message, now)
		if strings.Contains(message, "usage limit for ") {
			fault.Model = model
		}
	case event.CodeNotLoggedIn:
		fault.Fix = "run `codex login`, or correct CODEX_API_KEY"
	}
	return fault
}

func codeOf(message string) event.Code {
	for _, format := range []string{"unexpected status %d", "exceeded retry limit, last status: %d"} {
		var status int
		if _, err := fmt.Sscanf(message, format, &status); err == nil {
			return agent.CodeOfStatus(status)
		}
	}
	for prefix, code := range map[string]event.Code{
		"You've hit your usage limit":              event.CodeUsageLimit,
		"Quota exceeded":                           event.CodeNoCredit,
		"Your workspace is out of credits":         event.CodeNoCredit,
		"You hit your spend cap":                   event.CodeNoCredit,
		"To use Codex with your ChatGPT plan":      event.CodeNoCredit,
		"We're currently experiencing high demand": event.CodeOverloaded,
		"Selected model is at capacity":            event.CodeOverloaded,
		"Codex ran out of room":                    event.CodeContextTooLong,
		"stream disconnected before completion":    event.CodeNetwork,
		"Connection failed":                        event.CodeNetwork,
		"Missing environment variable":             event.CodeNotLoggedIn,
		"Your access token could not be refreshed": event.CodeNotLoggedIn,
	} {
		if strings.HasPrefix(message, prefix) {
			return code
		}
	}
	return event.CodeAgentError
}

// resetTime reads "try again at 9:03 AM.", which is local time today, or the same
// with a date such as "Jan 5th, 2027". It rounds up, as the seconds are left out.
func resetTime(message string, now time.Time) time.Time {
	_, when, _ := strings.Cut(message, "ry again at ")
	when = strings.NewReplacer("st,", ",", "nd,", ",", "rd,", ",", "th,", ",", ".", "").Replace(when)
	if !strings.Contains(when, ",") {
		when = now.Format("Jan 2, 2006 ") + when
	}
	at, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", when, now.Location())
	if err != nil || at.After(now.AddDate(1, 0, 0)) {
		return time.Time{}
	}
	return at.Add(time.Minute).UTC()
}
