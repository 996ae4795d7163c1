// Package workspace keeps the folders in which agents and checks work. Each has
// its own small .git that borrows the repository's objects. pawl itself reads
// and writes one only through the repository's git directory and a private
// index, so no config or hook that an agent wrote runs outside the sandbox.
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
)

// Options configures a Pool.
type Options struct {
	// Root holds a sub-folder for each repository. "" is DefaultRoot.
	Root string
	// Setup is "auto", a shell command, or "" for none.
	Setup string
	// Copy lists paths or globs of the user's checkout to bring in.
	Copy         []string
	SetupTimeout time.Duration
	Supervisor   *proc.Supervisor
	// Env is the environment that every host starts from.
	Env     []string
	Confine bool
	// Writable lists the paths that every host may write to.
	Writable []string
	// Notify, if not nil, is told each thing that the user should know, once.
	Notify func(string)
}

// Pool hands out the workspaces of one repository. It is safe for concurrent
// use, and holds a file lock on each workspace it has taken until Close.
type Pool struct {
	repo    *git.Repo
	opts    Options
	dir     string // the workspaces themselves
	records string // what pawl knows of them, out of agents' reach

	ctx        context.Context // of background work
	cancel     context.CancelFunc
	background sync.WaitGroup
	notified   sync.Map
	alarm      alarm
	inherited  func() (*inheritance, error)
	sources    func() (copySources, error)
	hooks      func() ([]hook, error)

	mu        sync.Mutex
	owned     map[int]*Workspace
	idle      []*Workspace // the most recently released is last
	wanted    demand
	preparer  bool
	preparing *preparation
	// making is how long a new workspace last took, and released is closed when one comes free.
	making   time.Duration
	released chan struct{}
}

// DefaultRoot is under the user's state folder, which survives a reboot.
func DefaultRoot() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for workspaces; set `workspaces` or XDG_STATE_HOME: %w", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "pawl", "workspaces"), nil
}

// NewPool returns a pool. It creates nothing until a workspace is needed.
func NewPool(repo *git.Repo, opts Options) (*Pool, error) {
	root, err := resolveRoot(repo, opts.Root)
	if err != nil {
		return nil, err
	}
	if err := validateCopy(opts.Copy); err != nil {
		return nil, err
	}
	p := &Pool{
		repo: repo, opts: opts, owned: map[int]*Workspace{}, released: make(chan struct{}),
		dir:     filepath.Join(root, fmt.Sprintf("%.4x", sha256.Sum256([]byte(repo.Dir)))),
		records: filepath.Join(repo.Dir, "pawl", "workspaces"),
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.inherited = sync.OnceValues(func() (*inheritance, error) { return inherit(p.ctx, repo) })
	p.sources = sync.OnceValues(p.findSources)
	p.hooks = sync.OnceValues(p.findHooks)
	return p, nil
}

func resolveRoot(repo *git.Repo, root string) (_ string, err error) {
	if root == "" {
		if root, err = DefaultRoot(); err != nil {
			return "", err
		}
	}
	if root, err = filepath.Abs(root); err != nil {
		return "", err
	}
	root = realPath(root)
	for _, top := range []string{repo.Root, repo.Dir} {
		if rel, err := filepath.Rel(top, root); err == nil && filepath.IsLocal(rel) {
			return "", fmt.Errorf("the workspace folder %s is inside the repository; set `workspaces` to a folder outside %s", root, top)
		}
	}
	return root, nil
}

// Close stops preparing, finishes removals and unlocks the workspaces.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.background.Wait()
	p.alarm.close()
	for _, w := range p.takeIdle() {
		if w.fresh {
			_ = w.remove() // otherwise it serves as a kept one
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.owned {
		_ = w.lock.Unlock()
	}
	clear(p.owned)
}

// Acquire returns a free workspace that holds exactly at, set up and with its
// ignored files still warm. A failing set-up gives a *SetupError.
func (p *Pool) Acquire(ctx context.Context, at gitid.Rev) (*Workspace, error) {
	return p.acquire(ctx, at, false)
}

// AcquireFresh is Acquire for a workspace that no agent or check has used. Release removes it.
func (p *Pool) AcquireFresh(ctx context.Context, at gitid.Rev) (*Workspace, error) {
	return p.acquire(ctx, at, true)
}

func (p *Pool) acquire(ctx context.Context, at gitid.Rev, fresh bool) (*Workspace, error) {
	w, underway, err := p.take(ctx, at, fresh)
	if err != nil {
		return nil, err
	}
	if underway != nil {
		if w, err = p.await(ctx, underway); err != nil {
			return nil, err
		}
	}
	w.acquired.Store(true)
	if err = emptyFolder(w.Temp); err == nil {
		err = w.Checkout(ctx, at)
	}
	if err != nil {
		w.Release()
		return nil, err
	}
	return w, nil
}

// take picks an idle workspace, or else one that is being prepared, or else a new one.
func (p *Pool) take(ctx context.Context, at gitid.Rev, fresh bool) (*Workspace, *preparation, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !fresh {
		p.awaitRelease(ctx, at)
	}
	if p.ctx.Err() != nil {
		return nil, nil, errors.New("the workspace pool is closed")
	}
	if fresh {
		p.wanted.fresh = max(p.wanted.fresh-1, 0)
	}
	best := -1
	for i, w := range p.idle {
		if w.fresh == fresh && (best < 0 || w.readiness(at) >= p.idle[best].readiness(at)) {
			best = i
		}
	}
	if best >= 0 {
		w := p.idle[best]
		p.idle = slices.Delete(p.idle, best, best+1)
		return w, nil, nil
	}
	if underway := p.preparing; underway != nil && !underway.claimed && underway.workspace.fresh == fresh {
		underway.claimed = true
		return nil, underway, nil
	}
	w, err := p.claim(fresh)
	return w, nil, err
}

// readiness ranks idle workspaces by how little it takes to make them hold at.
func (w *Workspace) readiness(at gitid.Rev) (rank int) {
	if w.tree == at.Tree {
		rank += 4
	}
	if !w.awaitedByAnother(at) {
		rank += 2
	}
	if !w.touched.Load() {
		rank++
	}
	return rank
}

// Release gives the workspace back; a second call does nothing. One that is
// still held is not reused until Salvage or Clean has saved its edits.
func (w *Workspace) Release() {
	if !w.acquired.Swap(false) {
		return
	}
	p := w.pool
	switch {
	case w.held:
		p.disown(w)
	case w.fresh:
		p.background.Go(func() {
			_ = w.remove() // otherwise it serves as a kept one
			p.disown(w)
		})
	default:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.free(w)
	}
}

func (p *Pool) takeIdle() []*Workspace {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle
	p.idle = nil
	return idle
}

func (p *Pool) notify(message string) {
	if _, told := p.notified.LoadOrStore(message, true); !told && p.opts.Notify != nil {
		p.opts.Notify(message)
	}
}
