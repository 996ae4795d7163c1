package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

const modulesFile = ".gitmodules"

// module is a folder of the workspace that has an index of its own: a submodule, or the workspace itself.
type module struct {
	path   string // "" for the workspace itself
	view   view
	commit gitid.Commit
	// available says that the user has the submodule's commit.
	available bool
}

// parts gives the workspace itself, and then its submodules.
func (w *Workspace) parts() []module { return append([]module{{view: w.view()}}, w.modules...) }

// fillSubmodules writes submodules as plain files from the user's local copies.
// Having no .git, they look unchanged to git whatever is done to them.
func (w *Workspace) fillSubmodules(ctx context.Context, tree gitid.Tree) error {
	return w.openSubmodules(ctx, tree, func(sub module) error {
		if sub.available {
			return sub.view.reset(ctx, string(sub.commit))
		}
		w.pool.notify(fmt.Sprintf("submodule %q is empty in workspaces, as your checkout lacks its commit; "+
			"run `git submodule update --init --recursive`", sub.path))
		return errors.Join(ctx.Err(), emptyFolder(sub.view.dir))
	})
}

// openSubmodules finds the tree's submodules that have a folder here, nested ones too, and visits each. It removes
// any .git from them: git would run `git status` in there, under a config that an agent wrote.
func (w *Workspace) openSubmodules(ctx context.Context, tree gitid.Tree, visit func(module) error) error {
	w.modules = nil
	target, err := w.layoutOf(ctx, tree)
	if err != nil {
		return err
	}
	top := module{view: w.view()}
	top.view.gitDir = w.pool.repo.Dir // where the submodules' own git directories lie
	return w.openChildren(ctx, top, target.submodules, visit)
}

func (w *Workspace) openChildren(
	ctx context.Context, parent module, children map[string]gitid.Commit, visit func(module) error,
) error {
	for _, name := range slices.Sorted(maps.Keys(children)) {
		sub := module{path: path.Join(parent.path, name), commit: children[name]}
		dir, found := w.locate(sub.path)
		if !found || !isFolder(dir) {
			continue
		}
		err := errors.Join(ensureFolder(dir), ensureFolder(w.record(modulesDir)), removeAll(dir+"/.git"))
		if err != nil {
			return err
		}
		sub.view = view{
			workspace: w, gitDir: w.moduleStore(ctx, parent.view, name, sub.path), rules: os.DevNull,
			dir: dir, index: filepath.Join(w.record(modulesDir), git.RefPart(sub.path)),
		}
		sub.available = sub.view.has(ctx, sub.commit)
		if !sub.available {
			// With no index, whatever is written in it shows as new.
			sub.view.gitDir = parent.view.gitDir
			if err := sub.view.startOver(); err != nil {
				return err
			}
		}
		if err := visit(sub); err != nil {
			return fmt.Errorf("submodule %q: %w", sub.path, err)
		}
		w.modules = append(w.modules, sub)
		nested, err := sub.view.submodules(ctx)
		if err != nil {
			return err
		}
		if err := w.openChildren(ctx, sub, nested, visit); err != nil {
			return err
		}
	}
	return nil
}

// moduleStore finds the git directory of a submodule, or "".
func (w *Workspace) moduleStore(ctx context.Context, parent view, name, full string) string {
	if root := w.pool.repo.Root; root != "" {
		inCheckout := filepath.Join(root, full, ".git")
		if _, err := os.Stat(inCheckout); err == nil {
			return inCheckout
		}
	}
	paths, _ := parent.git(ctx, "config", "--file", modulesFile, "-z", "--get-regexp", `^submodule\..*\.path$`)
	for _, setting := range paths.Fields() {
		key, value, _ := strings.Cut(setting, "\n")
		module := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if value == name && filepath.IsLocal(module) {
			return filepath.Join(parent.gitDir, "modules", module)
		}
	}
	return ""
}

func (v view) has(ctx context.Context, commit gitid.Commit) bool {
	if v.gitDir == "" {
		return false
	}
	_, err := v.git(ctx, "cat-file", "-e", string(commit))
	return err == nil
}

func (v view) submodules(ctx context.Context) (map[string]gitid.Commit, error) {
	if _, err := os.Lstat(filepath.Join(v.dir, modulesFile)); err != nil {
		return nil, nil
	}
	out, err := v.git(ctx, "ls-files", "--stage", "-z")
	found := map[string]gitid.Commit{}
	for _, line := range out.Fields() {
		if rest, ok := strings.CutPrefix(line, fmt.Sprintf("%o ", git.ModeSubmodule)); ok {
			commit, name, _ := strings.Cut(rest, " 0\t")
			found[name] = gitid.Commit(commit)
		}
	}
	return found, err
}
