package runner

import (
	"context"
	"errors"

	"pawl/internal/proc"
	"pawl/internal/project"
	"pawl/internal/step"
	"pawl/internal/workspace"
)

// Clean removes the workspaces that no run is using, after saving any work in them to a ref.
func Clean(ctx context.Context, p *project.Project) (removed int, saved []workspace.Salvaged, err error) {
	cfg, err := p.Config()
	if err != nil {
		return 0, nil, err
	}
	if err := awaitDead(ctx, p); err != nil {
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
func awaitDead(ctx context.Context, p *project.Project) (err error) {
	for _, lockPath := range p.Store.Orphaned() {
		err = errors.Join(err, proc.AwaitPredecessor(ctx, lockPath))
	}
	return err
}
