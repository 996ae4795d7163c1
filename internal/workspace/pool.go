// Package workspace keeps the folders in which agents and checks work. Each has
// its own small .git that borrows the repository's objects. pawl itself reads
// and writes one only through the repository's git directory and a private
// index, and confines the filters that git starts there, so nothing that an agent
// wrote runs outside the sandbox.
package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
	"pawl/internal/redact"
)

// Options configures a Pool.
type Options struct {
	// Root holds a sub-folder for each repository. "" is DefaultRoot.
	Root string
	// Folder is the project's, from the repository's root, which is "".
	Folder string
	// Setup is "auto", a shell command, or "" for none.
	Setup string
	// Copy lists paths or globs of the user's checkout to bring in.
	Copy         []string
	SetupTimeout time.Duration
	Supervisor   *proc.Supervisor
	// Redactor hides secrets in what set-up and hooks print, before that is cut short.
	Redactor *redact.Redactor
	// Env is the environment that every host starts from.
	Env     []string
	Confine bool
	// Writable lists the paths that every host may write to.
	Writable []string
	// ReadOnly makes exceptions to Writable.
	ReadOnly []string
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
	branch     atomic.Pointer[gitid.Branch]
	notified   sync.Map
	inherited  func() (*inheritance, error)
	sources    func() (copySources, error)
	hooks      func() ([]hook, error)
	userFiles  func() (*userFiles, error)
	toolchains func() (toolchains, error)

	recipes       sync.Map // by the digest of a tree's manifests
	failedInstall atomic.Pointer[SetupError]

	filtersMu sync.Mutex
	filters   map[string]git.Config // by git directory

	mu        sync.Mutex
	owned     map[int]*Workspace
	idle      []*Workspace // the most recently released is last
	wanted    demand
	preparer  bool
	preparing *preparation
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
		repo: repo, opts: opts, owned: map[int]*Workspace{}, filters: map[string]git.Config{},
		dir:     filepath.Join(root, fmt.Sprintf("%.4x", sha256.Sum256([]byte(repo.Dir)))),
		records: filepath.Join(repo.Dir, "pawl", "workspaces"),
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.inherited = sync.OnceValues(func() (*inheritance, error) { return inherit(p.ctx, repo) })
	p.sources = sync.OnceValues(p.findSources)
	p.hooks = sync.OnceValues(p.findHooks)
	p.userFiles = sync.OnceValues(p.findUserFiles)
	p.toolchains = sync.OnceValues(p.findToolchains)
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
			return "", fmt.Errorf("the workspace folder %s is inside the repository; "+
				"set `workspaces` to a folder outside %s", root, top)
		}
	}
	return root, nil
}

// Close stops preparing and unlocks the workspaces.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.background.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.owned {
		_ = w.lock.Unlock()
	}
	clear(p.owned)
	p.idle = nil
}

func (p *Pool) notify(message string) {
	if _, told := p.notified.LoadOrStore(message, true); !told && p.opts.Notify != nil {
		p.opts.Notify(message)
	}
}
