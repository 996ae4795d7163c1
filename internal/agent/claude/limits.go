package claude

import (
	"maps"
	"slices"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// maxWindows bounds what goes into the ledger.
const maxWindows = 16

// modelOfWindow names the model for the windows that count only one.
var modelOfWindow = map[string]string{"seven_day_opus": "opus", "seven_day_sonnet": "sonnet"}

// windowUse is how one window of a subscription stands.
type windowUse struct {
	Utilization float64
	ResetsAt    int64
}

// rateLimit is what the provider said of the subscription with its latest answer.
type rateLimit struct {
	// Status and windowUse are those of the window that RateLimitType names.
	Status, RateLimitType string
	windowUse
	UnifiedWindows map[string]windowUse
}

// resetAt is zero unless the window has a believable end.
func (w windowUse) resetAt() time.Time {
	at := time.Unix(w.ResetsAt, 0).UTC()
	if at.Year() <= 1970 || at.Year() >= 9999 {
		return time.Time{}
	}
	return at
}

// refusedUntil is when the limit that refused the request ends, or zero if none did.
func (r rateLimit) refusedUntil() time.Time {
	if r.Status != "rejected" {
		return time.Time{}
	}
	return r.resetAt()
}

func (r rateLimit) windows() []event.Window {
	uses := map[string]windowUse{r.RateLimitType: r.windowUse}
	maps.Copy(uses, r.UnifiedWindows)
	var windows []event.Window
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		use := uses[name]
		if use.Utilization > 0 && !use.resetAt().IsZero() && len(windows) < maxWindows {
			windows = append(windows, event.Window{
				Name: agent.ClipName(name), Model: modelOfWindow[name], Used: use.Utilization, ResetAt: use.resetAt(),
			})
		}
	}
	return windows
}
