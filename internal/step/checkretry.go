package step

import (
	"context"

	"pawl/internal/detect"
	"pawl/internal/gitid"
	"pawl/internal/workspace"
)

// trial is something that judges a commit: a list of checks, or the user's hooks.
type trial struct {
	// name is the same for trials that do the same thing.
	name string
	at   gitid.Rev
	// thorough makes even the first try start without the caches that earlier checks have filled.
	thorough bool
	// try makes one try. It gives nil if that needs no repeating.
	try func(ws *workspace.Workspace) (*failure, error)
}

// failure is a try that may have failed through no fault of the commit.
type failure struct{ output string }

// tryWithRetry makes a trial in a clean workspace. Before a failure counts, it is
// tried again alone, so that no builder pays for a flake or a busy port.
func (p *Performer) tryWithRetry(ctx context.Context, t trial) error {
	failed, shared, err := p.tryOnce(ctx, t, p.CheckSlots.isolationFor(t.name))
	if err != nil || failed == nil {
		return err
	}
	t.thorough = true
	failed, _, err = p.tryOnce(ctx, t, noOtherCheck)
	if err == nil && failed != nil && detect.PortWasTaken(failed.output) {
		failed, _, err = p.tryOnce(ctx, t, noCheckOrBuilder)
	}
	if err == nil && failed == nil && shared {
		p.CheckSlots.noteCollision(t.name)
	}
	return err
}

func (p *Performer) tryOnce(ctx context.Context, t trial, level isolation) (failed *failure, shared bool, err error) {
	acquire := p.Pool.AcquireForChecks
	if t.thorough {
		acquire = p.Pool.AcquireBare
	}
	shared, err = p.CheckSlots.run(ctx, level, func() error {
		ws, err := acquire(ctx, t.at)
		if err != nil {
			return err
		}
		defer ws.Release()
		failed, err = t.try(ws)
		return err
	})
	return failed, shared, err
}
