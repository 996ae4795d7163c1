package workspace

import (
	"context"

	"pawl/internal/gitid"
)

// demand is what Prepare was last asked for.
type demand struct {
	at    gitid.Rev
	count map[kind]int
}

// preparation is a workspace being made in the background.
type preparation struct {
	workspace *Workspace
	done      chan struct{}
	// Guarded by the pool's mutex. A claimed workspace goes to the Acquire that waits for it.
	claimed, finished bool
}

// Prepare makes workspaces at a commit in the background, one at a time, until the pool has
// that many for agents and that many for checks. Their set-up then overlaps the first builds.
func (p *Pool) Prepare(at gitid.Rev, agents, checks int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wanted = demand{at: at, count: map[kind]int{forAgents: agents, forChecks: checks}}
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

// nextPreparation gives nil once there is nothing more to prepare.
func (p *Pool) nextPreparation() (*preparation, gitid.Rev) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range []kind{forAgents, forChecks} {
		if p.ctx.Err() != nil || p.count(k) >= p.wanted.count[k] {
			continue
		}
		if w, err := p.claim(k); err == nil {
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
		p.idle = append(p.idle, done.workspace)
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

// count says how many workspaces of a kind the pool has, busy or idle. The caller holds p.mu.
func (p *Pool) count(k kind) (n int) {
	for _, w := range p.owned {
		if w.state.Kind == k {
			n++
		}
	}
	return n
}
