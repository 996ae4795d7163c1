package doctor

import (
	"context"
	"slices"

	"pawl/internal/loader"
	"pawl/internal/phrase"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/step"
)

// TryChecks runs the open tasks' own checks on the current commit, and warns of
// those that pass there: they cannot show that their task was done.
func TryChecks(ctx context.Context, p *project.Project, found *loader.Validation) (warnings plan.Problems, err error) {
	at, err := p.Head(ctx)
	if err != nil {
		return nil, err
	}
	var open []plan.Task
	for _, t := range found.Plan.Tasks {
		if len(t.Checks) == 0 {
			t.Checks = found.Config.Checks.Task
		}
		if !t.Done && !t.Stop {
			open = append(open, t)
		}
	}
	var passes map[string]bool
	err = p.WithPerformer(found.Config, func(performer *step.Performer) (err error) {
		passes, err = performer.Passing(ctx, at.Rev, open)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, t := range open {
		if !slices.ContainsFunc(t.Checks, func(command string) bool { return !passes[command] }) {
			warnings = append(warnings, plan.Warnf(t.File, t.Line, "check",
				"the check of %s (%s) passes before any work, so it cannot prove the task; "+
					"give it one that fails until the task is done", t.ID, phrase.List(t.Checks, 2)))
		}
	}
	return warnings, nil
}
