package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

const modulesFile = ".gitmodules"

// module is a folder of the workspace that has an index of its own: a submodule, or the workspace itself.
type module struct {
	path string // "" for the workspace itself
	view view
}

// parts gives the workspace itself, and then its submodules.
func (w *Workspace) parts() []module { return append([]module{{view: w.view()}}, w.modules...) }

// fillSubmodules writes submodules as plain files from the user's local copies.
// Having no .git, they look unchanged to git whatever is done to them.
func (w *Workspace) fillSubmodules(ctx context.Context, parent view, prefix string, submodules map[string]gitid.Commit) error {
	for name, commit := range submodules {
		full := path.Join(prefix, name)
		sub := view{
			repo: parent.repo, gitDir: w.moduleStore(ctx, parent, name, full), rules: os.DevNull,
			dir: filepath.Join(parent.dir, name), index: filepath.Join(w.record(modulesDir), git.RefPart(full)),
		}
		if err := errors.Join(ensureFolder(sub.dir), ensureFolder(w.record(modulesDir)), removeAll(sub.dir+"/.git")); err != nil {
			return err
		}
		if !sub.has(ctx, commit) {
			if err := errors.Join(ctx.Err(), emptyFolder(sub.dir)); err != nil {
				return err
			}
			w.pool.notify(fmt.Sprintf("submodule %q is empty in workspaces, as your checkout lacks its commit; run `git submodule update --init --recursive`", full))
			continue
		}
		if err := sub.reset(ctx, string(commit)); err != nil {
			return fmt.Errorf("submodule %q: %w", full, err)
		}
		w.modules = append(w.modules, module{path: full, view: sub})
		nested, err := sub.submodules(ctx)
		if err == nil {
			err = w.fillSubmodules(ctx, sub, full, nested)
		}
		if err != nil {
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
