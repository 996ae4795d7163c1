package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/plan"
	"pawl/internal/proc"
	"pawl/internal/step"
	"pawl/internal/view"
)

// WithPerformer lends a confined performer outside any run. What it records is thrown away.
func (p *Project) WithPerformer(cfg *config.Config, use func(*step.Performer) error) (err error) {
	scratch, err := os.MkdirTemp("", "pawl-trial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	supervisor := proc.NewSupervisor(filepath.Join(scratch, "warden"))
	defer func() { err = errors.Join(err, supervisor.Close()) }()
	performer, err := step.New(step.Options{Repo: p.Repo, Config: cfg, Records: ledger.Run{Dir: scratch}, Supervisor: supervisor})
	if err != nil {
		return err
	}
	return errors.Join(use(performer), performer.Close())
}

// TryChecks runs the open tasks' own checks on the current commit, and warns of
// those that pass there: they cannot show that their task was done.
func (p *Project) TryChecks(ctx context.Context, found *Validation) (warnings plan.Problems, err error) {
	at, err := p.head(ctx)
	if err != nil {
		return nil, err
	}
	err = p.WithPerformer(found.Config, func(performer *step.Performer) error {
		passes := map[string]bool{}
		for i := range found.Plan.Tasks {
			t := &found.Plan.Tasks[i]
			if t.Done || t.Stop {
				continue
			}
			idle, checks := true, t.Checks
			if len(checks) == 0 {
				checks = found.Config.Checks.Task
			}
			for _, command := range checks {
				if _, tried := passes[command]; !tried {
					if passes[command], err = passesAt(ctx, performer, at, command); err != nil {
						return err
					}
				}
				idle = idle && passes[command]
			}
			if idle {
				warnings = append(warnings, plan.Warnf(t.File, t.Line, "check",
					"the check of %s (%s) passes before any work, so it cannot prove the task; give it one that fails until the task is done", t.ID, view.List(checks, 2)))
			}
		}
		return nil
	})
	return warnings, err
}

func passesAt(ctx context.Context, performer *step.Performer, at head, command string) (bool, error) {
	ws, err := performer.Pool.Acquire(ctx, at.rev)
	if err != nil {
		return false, err
	}
	defer ws.Release()
	run, err := performer.RunCheck(ctx, ws, command)
	return run.Outcome == event.Passed, err
}
