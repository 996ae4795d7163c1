package project

import (
	"errors"
	"os"
	"path/filepath"

	"pawl/internal/config"
	"pawl/internal/ledger"
	"pawl/internal/proc"
	"pawl/internal/step"
)

// WithPerformer lends a confined performer outside any run. What it records is thrown away.
func (p *Project) WithPerformer(cfg *config.Config, use func(*step.Performer) error) (err error) {
	scratch, err := os.MkdirTemp("", "pawl-trial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	supervisor := proc.NewSupervisor(filepath.Join(scratch, "lock"))
	defer func() { err = errors.Join(err, supervisor.Close()) }()
	performer, err := step.New(step.Options{
		Repo: p.Repo, Config: cfg, Records: ledger.Run{Dir: scratch}, Supervisor: supervisor,
		CheckSlots: p.checkSlots(),
	})
	if err != nil {
		return err
	}
	return errors.Join(use(performer), performer.Close())
}
