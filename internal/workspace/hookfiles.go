package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// ownHooksDir is the hooks' folder in a workspace's own .git. The next checkout empties it.
const ownHooksDir = ".git/hooks"

// hookFiles is the user's hooks as a workspace has them.
type hookFiles struct {
	// dir is the folder that git runs them from.
	dir string
	// borrowed lists the workspace's paths that were given the checkout's content, which must not be committed.
	borrowed []string
}

// bringHooks puts the user's hooks at the place in the workspace that they have in the checkout, so that whatever
// they reach from their own path is the workspace's. They are the checkout's versions: no task can switch off the
// hook that judges it.
func (w *Workspace) bringHooks(hooks []hook) (hookFiles, error) {
	in, err := w.pool.inherited()
	if err != nil {
		return hookFiles{}, err
	}
	place, ok := w.pool.inCheckout(in.hooksDir)
	if filepath.Dir(in.hooksDir) == w.pool.repo.Dir {
		place = ownHooksDir
	} else if !ok {
		return hookFiles{dir: in.hooksDir}, nil
	}
	files := hookFiles{dir: filepath.Join(w.Dir, place)}
	sources := w.hookHelpers(in.hooksDir, place)
	for _, h := range hooks {
		sources[path.Join(place, h.name)] = filepath.Join(in.hooksDir, h.name)
		// husky's own scripts, in .husky/_, run those of the same name one folder up.
		if path.Base(place) == "_" {
			sources[path.Join(place, "..", h.name)] = filepath.Join(in.hooksDir, "..", h.name)
		}
	}
	for name, source := range sources {
		if _, err := os.Stat(source); err != nil {
			continue // a hook that is set in config has no file
		}
		borrowed, err := w.borrow(name, source)
		if err != nil {
			return files, err
		}
		files.borrowed = append(files.borrowed, borrowed...)
	}
	return files, nil
}

// hookHelpers maps to its source each file that hook managers keep out of git, and that the workspace lacks.
func (w *Workspace) hookHelpers(hooksDir, place string) map[string]string {
	sources := map[string]string{}
	add := func(name, source string) {
		if !exists(filepath.Join(w.Dir, name)) && path.Ext(name) != ".sample" {
			sources[name] = source
		}
	}
	if place != "." {
		entries, _ := os.ReadDir(hooksDir) // hooks that are set in config need no folder
		for _, entry := range entries {
			add(path.Join(place, entry.Name()), filepath.Join(hooksDir, entry.Name()))
		}
	}
	checkout := w.pool.repo.Root
	for _, pattern := range []string{"lefthook-local.*", ".lefthook-local*"} {
		names, _ := fs.Glob(os.DirFS(checkout), pattern) // the pattern is valid
		for _, name := range names {
			add(name, filepath.Join(checkout, name))
		}
	}
	return sources
}

// borrow copies source to name, and gives the paths that it wrote. If source is a link to
// a file of the checkout, that file is copied to its own place, and name is a link to it.
func (w *Workspace) borrow(name, source string) ([]string, error) {
	target, linked := w.pool.inCheckout(realPath(source))
	if !linked || target == name || isFolder(realPath(source)) || hasPart(target, []string{".git"}) {
		return []string{name}, w.copyTo(name, source)
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	link, err := filepath.Rel(path.Dir(name), target)
	if err != nil {
		return nil, err
	}
	err = errors.Join(w.copyTo(target, source), root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name))
	return []string{name, target}, errors.Join(err, root.Symlink(link, name))
}

// hooksVersion changes when one of the user's hooks does.
func (p *Pool) hooksVersion() (string, error) {
	hooks, err := p.hooks()
	if err != nil {
		return "", err
	}
	in, err := p.inherited()
	if err != nil {
		return "", err
	}
	names, _ := filepath.Glob(filepath.Join(in.hooksDir, "*")) // an odd folder name only lists nothing
	for _, h := range hooks {
		names = append(names, filepath.Join(in.hooksDir, h.name), filepath.Join(in.hooksDir, "..", h.name))
	}
	var scripts []string
	for _, name := range slices.Compact(names) {
		script, _ := os.ReadFile(name) // a folder, or a file that is not there, is as good as empty
		scripts = append(scripts, name, string(script))
	}
	return digest(hooks, scripts), nil
}
