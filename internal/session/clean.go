package session

import (
	"context"
	"errors"

	"pawl/internal/proc"
	"pawl/internal/workspace"
)

// Clean removes the workspaces that no run is using, after saving any work in them to a ref.
func (p *Project) Clean(ctx context.Context) (removed int, saved []workspace.Salvaged, err error) {
	cfg, err := p.Config()
	if err != nil {
		return 0, nil, err
	}
	if err := p.awaitDead(ctx); err != nil {
		return 0, nil, err
	}
	pool, err := workspace.NewPool(p.Repo, workspace.Options{Root: cfg.Workspaces})
	if err != nil {
		return 0, nil, err
	}
	defer pool.Close()
	return pool.Clean(ctx)
}

// awaitDead waits for the agents of any pawl that has just died, which may still be writing.
func (p *Project) awaitDead(ctx context.Context) error {
	runs, err := p.Store.Runs()
	for _, run := range runs {
		if p.Store.Live(run.Started.Branch) {
			continue
		}
		if lock, lockErr := p.Store.Lock(run.Started.Branch); lockErr == nil {
			err = errors.Join(err, proc.AwaitPredecessor(ctx, lock.WardenPath()), lock.Release())
		}
	}
	return err
}
