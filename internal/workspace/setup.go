package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"

	"pawl/internal/gitid"
	"pawl/internal/proc"
	"pawl/internal/safe"
)

const outputLimit = 16 << 10

// SetupError is a set-up command that failed.
type SetupError struct{ Command, Output string }

func (e *SetupError) Error() string {
	return fmt.Sprintf("the set-up command `%s` failed:\n%s", e.Command, e.Output)
}

// makesVenv finds a set-up command that creates its own Python environment.
var makesVenv = regexp.MustCompile(`(-m|uv) +venv\b|\bvirtualenv\b`)

// recipe is how a tree is set up. Its stamp is "" if there is nothing to do.
type recipe struct {
	stamp string
	// command is the user's own set-up, and installs is what runs: that command, or the detected ones.
	command  string
	installs []install
	copies   []string
	tools    toolchains
}

// recipeFor gives one recipe for all trees that have the same manifests.
func (w *Workspace) recipeFor(ctx context.Context, tree gitid.Tree) (recipe, error) {
	target, err := w.layoutOf(ctx, tree)
	if err != nil {
		return recipe{}, err
	}
	manifests := digest(target.manifests)
	if known, ok := w.pool.recipes.Load(manifests); ok {
		return known.(recipe), nil
	}
	r, err := w.pool.writeRecipe(w.pool.repo.FS(ctx, tree), target.manifests)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return recipe{}, err
	}
	w.pool.recipes.Store(manifests, r)
	return r, nil
}

func (p *Pool) writeRecipe(tree fs.FS, manifests map[string]gitid.Blob) (recipe, error) {
	sources, err := p.sources()
	if err != nil {
		return recipe{}, err
	}
	tools, err := p.toolchains()
	if err != nil {
		return recipe{}, err
	}
	r := recipe{tools: tools}
	switch p.opts.Setup {
	case "":
	case "auto":
		folder := path.Clean(p.opts.Folder)
		needed := manifestsFor(tree, folder, slices.Collect(maps.Keys(manifests)))
		root := project{main: folder, tree: tree, checkout: os.DirFS(p.repo.Root)}
		r.installs, r.copies = detectInstalls(root, needed, tools)
	default:
		r.command, r.installs = p.opts.Setup, []install{{command: p.opts.Setup}}
	}
	// A plain copy of a virtual environment would go on naming the checkout.
	r.copies = slices.DeleteFunc(slices.Concat(r.copies, tools.generated, sources.paths), tools.inVenv)
	if len(r.installs) > 0 || len(r.copies) > 0 || tools.version != "" {
		r.stamp = digest(p.opts.Folder, r.installs, r.copies, sources.versions, tools.version, manifests)
	}
	return r, nil
}

// digest identifies plain values by how they print.
func digest(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", values)))
}

// expireSetup forgets the set-up once the workspace has held other manifests,
// since whoever changed them may have installed from them.
func (w *Workspace) expireSetup(ctx context.Context, tree gitid.Tree) error {
	if w.state.Stamp == "" {
		return nil
	}
	// A recipe that cannot be read must not fail a snapshot; setUp will report it.
	if r, err := w.recipeFor(ctx, tree); err == nil && r.stamp == w.state.Stamp {
		return nil
	}
	w.state.Stamp = ""
	return w.save()
}

func (w *Workspace) setUp(ctx context.Context) error {
	if err := w.expireSetup(ctx, w.at.Tree); err != nil || w.state.Stamp != "" {
		return err
	}
	r, err := w.recipeFor(ctx, w.at.Tree)
	if err != nil || r.stamp == "" {
		return err
	}
	err = w.notePlaced(ctx, func() error { return w.follow(ctx, r) })
	if err == nil {
		w.state.Stamp = r.stamp
	}
	if err := errors.Join(err, w.save()); err != nil {
		return err
	}
	return w.switchTo(ctx, w.at)
}

// follow copies, and then installs.
func (w *Workspace) follow(ctx context.Context, r recipe) error {
	if err := errors.Join(w.writeToolSettings(r.tools), w.copyIn(r.copies)); err != nil {
		return err
	}
	venvsFirst := !makesVenv.MatchString(r.command)
	if venvsFirst {
		if err := w.copyVenvs(r.tools.venvs); err != nil {
			return err
		}
	}
	for _, step := range r.installs {
		if err := w.install(ctx, step); err != nil {
			return err
		}
	}
	if venvsFirst {
		return nil
	}
	return w.copyVenvs(r.tools.venvs)
}

func (w *Workspace) install(ctx context.Context, step install) error {
	p := w.pool
	announcement := "setting up workspaces with: " + step.command
	if p.opts.Setup == "auto" && !step.optional {
		p.notify(announcement)
	}
	host := w.Host(nil)
	if p.opts.Setup == "auto" {
		host = w.rootHost() // a detected command enters its own folder
	}
	command := proc.Command{Args: proc.Shell(step.command), Timeout: p.opts.SetupTimeout}
	output, ok, err := w.run(ctx, host, command)
	switch {
	case err != nil:
		return err
	case !ok && step.fallback != "":
		return w.install(ctx, install{command: step.fallback})
	case !ok && step.optional:
		p.failedInstall.Store(&SetupError{Command: step.command, Output: output})
	case !ok:
		return &SetupError{Command: step.command, Output: output + w.Explain(output)}
	case step.optional:
		p.notify(announcement)
	}
	return nil
}

// FailedInstall gives the last detected install that failed and that a workspace went on without, or nil.
func (p *Pool) FailedInstall() *SetupError { return p.failedInstall.Load() }

// run runs one of the user's commands, confined, and returns what it printed.
func (w *Workspace) run(ctx context.Context, host proc.Host, cmd proc.Command) (output string, ok bool, err error) {
	tail := proc.NewTail(outputLimit)
	redacted := w.pool.opts.Redactor.Writer(tail)
	cmd.Stdout, cmd.Stderr = redacted, redacted
	exit, err := proc.Run(ctx, host, cmd)
	err = cmp.Or(err, ctx.Err(), redacted.Close())
	output = w.pool.opts.Redactor.String(safe.Uncoloured(tail.String()))
	if exit.Ending == proc.TimedOut {
		output += fmt.Sprintf("\n[timed out after %s]", cmd.Timeout)
	}
	return output, exit.OK(), err
}
