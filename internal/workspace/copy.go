package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// copySources is what Options.Copy matches in the user's checkout.
type copySources struct {
	paths    []string
	versions string // changes when one of them does
}

func validateCopy(patterns []string) error {
	for _, pattern := range patterns {
		if !filepath.IsLocal(pattern) || path.Clean(pattern) == "." || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("copy: %q must be a path or glob inside the repository, such as .env", pattern)
		}
	}
	return nil
}

func (p *Pool) findSources() (copySources, error) {
	var sources copySources
	var versions strings.Builder
	for _, pattern := range p.opts.Copy {
		matches, err := doublestar.Glob(os.DirFS(p.repo.Root), path.Clean(pattern), doublestar.WithNoFollow())
		if err != nil {
			return sources, fmt.Errorf("copy: %q: %w", pattern, err)
		}
		if len(matches) == 0 {
			p.notify(fmt.Sprintf("copy: nothing in your checkout matches %q", pattern))
		}
		for _, name := range matches {
			if name == "." || strings.Contains("/"+name+"/", "/.git/") {
				continue
			}
			info, err := os.Stat(filepath.Join(p.repo.Root, name))
			if err != nil {
				return sources, fmt.Errorf("copy: %w", err)
			}
			sources.paths = append(sources.paths, name)
			fmt.Fprintln(&versions, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	sources.versions = versions.String()
	return sources, nil
}

// ignored lists what git ignores in the user's checkout. It names a folder rather than all that is in it.
func (p *Pool) ignored() ([]string, error) {
	listed, err := p.listCheckout("--others", "--ignored", "--exclude-standard", "--directory")
	slices.Sort(listed)
	var names []string
	for _, name := range listed {
		// A folder that is listed along with its content is not itself ignored.
		if len(under(listed, name)) == 1 {
			names = append(names, path.Clean(name))
		}
	}
	return names, err
}

// copyIn copies paths of the user's checkout to the same places in the workspace.
func (w *Workspace) copyIn(names []string) error {
	for _, name := range names {
		if err := w.copyTo(name, filepath.Join(w.pool.repo.Root, name)); err != nil {
			return fmt.Errorf("copy %q: %w", name, err)
		}
	}
	return nil
}

// copyTo copies a file or a folder to a place in the workspace. It follows source if
// that is a link, and keeps the links inside a folder.
func (w *Workspace) copyTo(place, source string) error {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	source = realPath(source)
	return filepath.WalkDir(source, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return w.copyEntry(root, place+strings.TrimPrefix(name, source), name, entry.Type())
	})
}

// inCheckout gives an absolute path from the root of the user's checkout, if it lies there.
func (p *Pool) inCheckout(name string) (string, bool) {
	inside, err := filepath.Rel(p.repo.Root, name)
	return inside, err == nil && filepath.IsLocal(inside)
}

// copyEntry points a link that names a place in the checkout at that place in the workspace.
func (w *Workspace) copyEntry(root *os.Root, name, source string, kind fs.FileMode) error {
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name)); err != nil {
		return err
	}
	switch {
	case kind.IsRegular():
		return copyFile(root, name, source)
	case kind == fs.ModeSymlink:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		if inside, ok := w.pool.inCheckout(target); ok {
			target = filepath.Join(w.Dir, inside)
		}
		return root.Symlink(target, name)
	}
	return nil // a socket or pipe has no content
}
