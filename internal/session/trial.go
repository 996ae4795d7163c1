package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"pawl/internal/config"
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
	performer, err := step.New(step.Options{Repo: p.Repo, Config: cfg, Records: ledger.Run{Dir: scratch}, Supervisor: supervisor, CheckSlots: p.checkSlots()})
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
		passes, err = performer.Passing(ctx, at.rev, open)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, t := range open {
		if !slices.ContainsFunc(t.Checks, func(command string) bool { return !passes[command] }) {
			warnings = append(warnings, plan.Warnf(t.File, t.Line, "check",
				"the check of %s (%s) passes before any work, so it cannot prove the task; give it one that fails until the task is done", t.ID, view.List(t.Checks, 2)))
		}
	}
	return warnings, nil
}
