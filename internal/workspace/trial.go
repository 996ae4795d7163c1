package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)

// Pattern gives the entry of Options.Copy that matches exactly one path.
func Pattern(name string) string { return globEscaper.Replace(name) }

// With gives a silent pool whose workspaces also get these paths of the checkout, and these variables.
func (p *Pool) With(copies, env []string) (*Pool, error) {
	opts := p.opts
	opts.Notify, opts.Env, opts.Copy = nil, slices.Concat(opts.Env, env), slices.Clone(opts.Copy)
	for _, name := range copies {
		opts.Copy = append(opts.Copy, Pattern(name))
	}
	return NewPool(p.repo, opts)
}

// DiscardIdle removes the pool's idle workspaces for checks, which hold nobody's work.
func (p *Pool) DiscardIdle() (err error) {
	for _, w := range p.takeIdle() {
		if w.ForChecks() {
			err = errors.Join(err, w.remove())
		}
		p.disown(w)
	}
	return err
}

// Version changes when the workspaces would be given other copied files, Python environments or hooks.
func (p *Pool) Version() (string, error) {
	sources, sourcesErr := p.sources()
	tools, toolsErr := p.toolchains()
	hooks, hooksErr := p.hooksVersion()
	return digest(sources.versions, tools.version, hooks), errors.Join(sourcesErr, toolsErr, hooksErr)
}

// Writable lists the paths outside a workspace that a confined command may write to.
func (p *Pool) Writable() []string { return append([]string{p.dir}, p.opts.Writable...) }

// NeedsRehearsal reports whether a tree's workspace runs anything of the user's besides checks: a set-up or a hook.
func (p *Pool) NeedsRehearsal(ctx context.Context, tree gitid.Tree) (bool, error) {
	if hooked, err := p.HasHooks(ctx); hooked || err != nil {
		return hooked, err
	}
	r, err := p.recipeOf(ctx, tree)
	return len(r.installs) > 0, err
}

// Uncopied lists what git ignores in the checkout and a tree's workspace does not get, caches aside.
func (p *Pool) Uncopied(ctx context.Context, tree gitid.Tree) ([]string, error) {
	r, err := p.recipeOf(ctx, tree)
	if err != nil {
		return nil, err
	}
	ignored, err := p.ignored()
	return slices.DeleteFunc(ignored, func(name string) bool {
		installed := r.command == "" && len(r.installs) > 0 && filepath.Base(name) == "node_modules"
		given := installed || slices.Contains(r.copies, name) || r.tools.inVenv(name)
		return given || isBytecodeCache(name) || isCache(filepath.Join(p.repo.Root, name))
	}), err
}

// recipeOf is recipeFor without a workspace.
func (p *Pool) recipeOf(ctx context.Context, tree gitid.Tree) (recipe, error) {
	entries, err := p.repo.Find(ctx, tree, func(name string, _ git.Mode) bool { return isManifest(name) })
	if err != nil {
		return recipe{}, err
	}
	manifests := map[string]gitid.Blob{}
	for name, entry := range entries {
		manifests[name] = entry.ID
	}
	return p.writeRecipe(p.repo.FS(ctx, tree), manifests)
}
