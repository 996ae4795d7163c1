package step

import (
	"context"
	"strings"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/workspace"
)

// brokenHook gives a fault if a rejection is not about the task's change: a builder has tried to mend it,
// and the hook says the same of files that are on the branch already. The run waits once for each task,
// so that a person who resumes hands the rejection back to the builder.
func (p *Performer) brokenHook(ctx context.Context, job *gateJob, entry *core.Entry, rejected *workspace.HookError) error {
	if entry.HookReturns != 1 || job.Send > 0 {
		return nil
	}
	other, err := p.hooksPart(*entry).try(ctx, p, job.At)
	if err != nil || other == nil || !workspace.SameComplaint(other.Output, rejected.Output) {
		return err
	}
	summary := other.what + " rejects " + string(entry.Task) + " again, and says the same of the branch as it stands"
	return p.redactFault(&event.Fault{
		Class: event.SetupFault, Code: event.CodeSetupFailed,
		Message: strings.TrimSpace(summary + "\n" + rejected.Output),
		Fix: "make the hook pass in a workspace (`pawl doctor` tries it), then run `pawl resume`; " +
			"if it still rejects the commit then, the builder is asked again",
	})
}
