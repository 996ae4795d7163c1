package workspace

import (
	"context"
	"slices"
	"time"

	"pawl/internal/gitid"
)

// demand is what Prepare was last asked for.
type demand struct {
	at          gitid.Rev
	kept, fresh int
}

// preparation is a workspace being made in the background.
type preparation struct {
	workspace *Workspace
	done      chan struct{}
	// Guarded by the pool's mutex. A claimed workspace goes to the Acquire that waits for it.
	claimed, finished bool
}

// Prepare makes workspaces at a commit in the background, one at a time, until
// the pool has kept of them in all, and fresh more that wait for AcquireFresh.
func (p *Pool) Prepare(at gitid.Rev, kept, fresh int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wanted = demand{at: at, kept: kept, fresh: fresh}
	if p.preparer || p.ctx.Err() != nil {
		return
	}
	p.preparer = true
	p.background.Go(func() {
		for next, at := p.nextPreparation(); next != nil; next, at = p.nextPreparation() {
			p.finish(next, next.workspace.Checkout(p.ctx, at))
		}
	})
}

func (p *Pool) nextPreparation() (*preparation, gitid.Rev) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept, fresh := p.kept(), 0
	for _, w := range p.idle {
		if w.fresh {
			fresh++
		}
	}
	if p.ctx.Err() == nil && (kept < p.wanted.kept || fresh < p.wanted.fresh) {
		if w, err := p.claim(kept >= p.wanted.kept); err == nil {
			p.preparing = &preparation{workspace: w, done: make(chan struct{})}
			return p.preparing, p.wanted.at
		}
	}
	p.preparer = false
	return nil, gitid.Rev{}
}

// finish hands a workspace over. A failure only ends the preparing: Acquire will meet it again, and report it.
func (p *Pool) finish(done *preparation, failure error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if failure != nil {
		p.wanted = demand{}
	}
	p.preparing, done.finished = nil, true
	if !done.claimed {
		p.free(done.workspace)
	}
	close(done.done)
}

func (p *Pool) await(ctx context.Context, underway *preparation) (*Workspace, error) {
	select {
	case <-underway.done:
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !underway.finished {
		underway.claimed = false
		return nil, ctx.Err()
	}
	return underway.workspace, nil
}

// kept counts the workspaces that are reused. The caller holds p.mu.
func (p *Pool) kept() (n int) {
	for _, w := range p.owned {
		if !w.fresh {
			n++
		}
	}
	return n
}

func (p *Pool) noteMaking(ctx context.Context, since time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() == nil {
		p.making = time.Since(since)
	}
}

// Supply says how many workspaces wait for Acquire, or for AcquireFresh, and how long a new one last took to make.
func (p *Pool) Supply(fresh bool) (ready int, making time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		if w.fresh == fresh && w.pristine {
			ready++
		}
	}
	return ready, p.making
}

// longestWaitForRelease keeps a slow set-up from being waited for twice.
const longestWaitForRelease = time.Second

// awaitRelease gives a busy workspace as long to come free as a new one would
// take to make, once the pool has as many as were asked for. The caller holds p.mu.
func (p *Pool) awaitRelease(ctx context.Context, at gitid.Rev) {
	ctx, cancel := context.WithTimeout(ctx, min(p.making, longestWaitForRelease))
	defer cancel()
	free := func(w *Workspace) bool { return !w.fresh && !w.awaitedByAnother(at) }
	for ctx.Err() == nil && p.wanted.kept > 0 && p.kept() >= p.wanted.kept && !slices.ContainsFunc(p.idle, free) {
		released := p.released
		p.mu.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
}

// awaitedByAnother is true of a workspace that a builder has just left, whose check is about to want it.
func (w *Workspace) awaitedByAnother(at gitid.Rev) bool { return w.adopted && w.tree != at.Tree }

// free makes a workspace idle, and wakes those who wait for one. The caller holds p.mu.
func (p *Pool) free(w *Workspace) {
	p.idle = append(p.idle, w)
	close(p.released)
	p.released = make(chan struct{})
}
