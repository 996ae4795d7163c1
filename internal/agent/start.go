package agent

import "pawl/internal/event"

// BeforeWork reclassifies the fault, if any, of a call whose model never answered.
// No attempt was made at the task, so no rung may be used.
func (c Call) BeforeWork(fault *event.Fault) {
	if fault == nil {
		return
	}
	switch fault.Code {
	case event.CodeContextTooLong:
		// It comes of one task's request, and the other tasks can go on.
		fault.Class = event.ProcessFault
	case event.CodeAgentError:
		fault.Class, fault.Fix = event.SetupFault, "check the agent's login, credit, model and settings"
		// A resumed conversation may itself be what the provider refuses.
		c.Save(Checkpoint{})
	case event.CodeTimeout, event.CodeIdle, event.CodeCrashed, event.CodeProtocol:
		fault.Class, fault.BeforeWork = event.ProcessFault, true
	}
}
