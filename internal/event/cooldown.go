package event

import (
	"fmt"
	"time"

	"pawl/internal/plan"
)

// CodeQuota is why an agent rests once budget.quota of its subscription is used.
const CodeQuota Code = "quota"

// Cooldown rests an agent, for all tasks, until a limit ends.
type Cooldown struct {
	Agent plan.AgentName `json:"agent"`
	// Model, if set, rests only the rungs whose model has it in its name.
	Model string    `json:"model,omitempty"`
	Until time.Time `json:"until"`
	// Streak counts the agent's cool-downs since it last answered.
	Streak int    `json:"streak"`
	Why    Reason `json:"why"`
	// Used is the share of the window that was used, in a cool-down for the quota.
	Used float64 `json:"used,omitempty"`
}

// Who names what rests, as in "claude" or "claude (opus)".
func (p Cooldown) Who() string {
	if p.Model == "" {
		return string(p.Agent)
	}
	return fmt.Sprintf("%s (%s)", p.Agent, p.Model)
}

// Window is a period in which a subscription allows a certain amount of use.
type Window struct {
	// Name is the provider's, such as five_hour.
	Name string `json:"name"`
	// Model is set if the window counts only the use of that model.
	Model string `json:"model,omitempty"`
	// Used is the share that is used, where 1 is all of it.
	Used    float64   `json:"used"`
	ResetAt time.Time `json:"reset_at"`
}
