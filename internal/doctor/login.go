package doctor

import (
	"context"

	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/step"
)

// probeLogin runs the commands that the agent's login depends on, confined as in a run.
func probeLogin(ctx context.Context, p *project.Project, settings *config.Config, name plan.AgentName) error {
	made, err := kinds.New(settings.AgentSpec(name, p.Repo.Root))
	if err != nil || len(made.Needs().LoginHelpers) == 0 {
		return err
	}
	cfg := *settings
	cfg.Setup, cfg.Copy = "", nil
	return p.WithPerformer(&cfg, func(performer *step.Performer) error {
		_, head, err := p.Repo.Head(ctx)
		if err != nil {
			return err
		}
		ws, err := performer.Pool.Acquire(ctx, head)
		if err != nil {
			return err
		}
		defer ws.Release()
		fault, err := performer.ProbeLogin(ctx, name, ws)
		if fault != nil {
			return &setupError{fault, fault.Fix}
		}
		return err
	})
}
