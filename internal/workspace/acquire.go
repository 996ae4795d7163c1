package workspace

import (
	"context"
	"errors"
	"slices"

	"pawl/internal/gitid"
)

// kind says who uses a workspace. It never changes, so no check meets what an agent left behind.
type kind string

const (
	forAgents kind = ""
	forChecks kind = "checks"
)

// Acquire returns a free workspace for an agent. It holds at and is set up, and of its earlier
// use only tagged caches remain. A failing set-up gives a *SetupError.
func (p *Pool) Acquire(ctx context.Context, at gitid.Rev) (*Workspace, error) {
	return p.acquire(ctx, forAgents, "", at, KeepCaches)
}

// AcquireForTask is Acquire for a builder. If the task's last workspace is free and
// has had no other use since, the builder gets that one, with its ignored files.
func (p *Pool) AcquireForTask(ctx context.Context, task string, at gitid.Rev) (*Workspace, error) {
	return p.acquire(ctx, forAgents, task, at, KeepCaches)
}

// AcquireForChecks is Acquire for a workspace that no agent has ever used.
func (p *Pool) AcquireForChecks(ctx context.Context, at gitid.Rev) (*Workspace, error) {
	return p.acquire(ctx, forChecks, "", at, KeepCaches)
}

// AcquireBare is AcquireForChecks without the caches of earlier checks.
func (p *Pool) AcquireBare(ctx context.Context, at gitid.Rev) (*Workspace, error) {
	return p.acquire(ctx, forChecks, "", at, KeepNothing)
}

func (p *Pool) acquire(ctx context.Context, k kind, task string, at gitid.Rev, keep Keep) (*Workspace, error) {
	w, underway, err := p.take(k, task)
	if err != nil {
		return nil, err
	}
	if underway != nil {
		if w, err = p.await(ctx, underway); err != nil {
			return nil, err
		}
	}
	w.acquired.Store(true)
	if task != "" && task == w.task {
		err = errors.Join(emptyFolder(w.Temp), w.Checkout(ctx, at))
	} else {
		w.task = ""
		err = w.resetTo(ctx, at, keep)
	}
	if err != nil {
		w.Release()
		return nil, err
	}
	w.task = task
	return w, nil
}

// take picks an idle workspace, or else one that is being prepared, or else a new one.
func (p *Pool) take(k kind, task string) (*Workspace, *preparation, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, nil, errors.New("the workspace pool is closed")
	}
	if w := p.takeBestIdle(k, task); w != nil {
		return w, nil, nil
	}
	if underway := p.preparing; underway != nil && !underway.claimed && underway.workspace.state.Kind == k {
		underway.claimed = true
		return nil, underway, nil
	}
	w, err := p.claim(k)
	return w, nil, err
}

// takeBestIdle prefers the task's own workspace, then one that is no task's, then the one
// that has been idle longest. The caller holds p.mu.
func (p *Pool) takeBestIdle(k kind, task string) *Workspace {
	for _, suits := range []func(*Workspace) bool{
		func(w *Workspace) bool { return w.task == task },
		func(w *Workspace) bool { return w.task == "" },
		func(*Workspace) bool { return true },
	} {
		i := slices.IndexFunc(p.idle, func(w *Workspace) bool { return w.state.Kind == k && suits(w) })
		if i >= 0 {
			w := p.idle[i]
			p.idle = slices.Delete(p.idle, i, i+1)
			return w
		}
	}
	return nil
}

// Release gives the workspace back; a second call does nothing. One that is
// still held is not reused until Salvage or Clean has saved its edits.
func (w *Workspace) Release() {
	if !w.acquired.Swap(false) {
		return
	}
	p := w.pool
	if w.held {
		p.disown(w)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// Discard removes a workspace that holds nobody's work, instead of giving it back.
func (w *Workspace) Discard() error {
	defer w.pool.disown(w)
	return w.remove()
}

// Shed lets other pools take the workspaces that are idle.
func (p *Pool) Shed() {
	for _, w := range p.takeIdle() {
		p.disown(w)
	}
}

func (p *Pool) takeIdle() []*Workspace {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle
	p.idle = nil
	return idle
}
