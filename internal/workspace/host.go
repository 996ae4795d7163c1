package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"pawl/internal/proc"
	"pawl/internal/sandbox"
)

// Mark is the variable that every command in a workspace of the repository at gitDir is given.
func Mark(gitDir string) string { return "PAWL_WORKSPACE_OF=" + gitDir }

// Host runs commands in ProjectDir. Confined, they can write only to Dir, to Temp, to
// the pool's shared paths and to writable. In a workspace for checks, they cannot
// read the source files of the user's checkout.
func (w *Workspace) Host(env []string, writable ...string) proc.Host {
	return w.hostWriting(w.Dir, env, writable)
}

// ReadOnlyHost is Host without the right to write to Dir, but for the objects that git fetches in a partial clone.
func (w *Workspace) ReadOnlyHost(env []string, writable ...string) proc.Host {
	return w.hostWriting(filepath.Join(w.Dir, ".git", "objects"), env, writable)
}

func (w *Workspace) hostWriting(own string, env, writable []string) proc.Host {
	return host{workspace: w, env: env, writable: append([]string{own}, writable...), hideSource: w.ForChecks()}
}

// hookHost is Host for the user's hooks. They prove nothing, and may name a script of the checkout by its path.
func (w *Workspace) hookHost() proc.Host {
	return host{workspace: w, writable: []string{w.Dir}, atRoot: true}
}

// rootHost is Host for commands that start at the repository's root, wherever the project lies.
func (w *Workspace) rootHost() proc.Host {
	return host{workspace: w, writable: []string{w.Dir}, hideSource: w.ForChecks(), atRoot: true}
}

type host struct {
	workspace     *Workspace
	env, writable []string
	hideSource    bool
	atRoot        bool
}

// Start implements proc.Host.
func (h host) Start(ctx context.Context, cmd proc.Command) (proc.Process, error) {
	place, err := h.place()
	if err != nil {
		return nil, err
	}
	return h.workspace.pool.opts.Supervisor.Host(place).Start(ctx, cmd)
}

func (h host) place() (proc.Place, error) {
	w, pool := h.workspace, h.workspace.pool
	user, err := pool.userFiles()
	if err != nil {
		return proc.Place{}, err
	}
	own := []string{"TMPDIR=" + w.Temp, "PAWL_SLOT=" + strconv.Itoa(w.Slot), Mark(pool.repo.Dir)}
	env := slices.Concat(user.redirect(pool.opts.Env, w.Dir), h.env, own)
	if !w.ForChecks() {
		env = pool.withCheckoutTools(env)
	}
	place := proc.Place{Dir: w.Dir, Env: w.withToolchains(env)}
	if pool.opts.Confine {
		place.Sandbox = h.sandboxRules(user)
	}
	if !h.atRoot {
		place.Dir, err = w.ProjectDir()
	}
	return place, err
}

func (h host) sandboxRules(user *userFiles) *sandbox.Rules {
	pool := h.workspace.pool
	rules := &sandbox.Rules{
		Writable: slices.Concat(h.writable, []string{h.workspace.Temp}, pool.opts.Writable),
		ReadOnly: pool.opts.ReadOnly,
	}
	if h.hideSource {
		rules.Unreadable = slices.Clone(user.roots)
		rules.Readable = user.usable
	}
	// Where the sandbox cannot deny just this folder, denying it would also hide each file that is replaced in the
	// home folder during an agent's long call, such as the agent's own settings.
	if h.hideSource || sandbox.DeniesExactly {
		rules.Unreadable = append(rules.Unreadable, pool.stateDir())
	}
	return rules
}

// stateDir holds all of pawl's state: ledgers, the page's token and the records of workspaces.
func (p *Pool) stateDir() string { return filepath.Dir(p.records) }
