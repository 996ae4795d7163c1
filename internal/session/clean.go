package session

import (
	"context"
	"errors"

	"pawl/internal/proc"
	"pawl/internal/step"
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
	err = p.WithPerformer(cfg, func(performer *step.Performer) (err error) {
		removed, saved, err = performer.Pool.Clean(ctx)
		return err
	})
	return removed, saved, err
}

// awaitDead waits for the agents of any pawl that has just died, which may
// still be writing. All of a repository's runs share its workspaces.
func (p *Project) awaitDead(ctx context.Context) (err error) {
	for _, warden := range p.Store.Orphaned() {
		err = errors.Join(err, proc.AwaitPredecessor(ctx, warden))
	}
	return err
}
