package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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

// copyIn follows a link that is itself listed, and keeps those inside a listed folder.
func (w *Workspace) copyIn(names []string) error {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	checkout := w.pool.repo.Root
	for _, top := range names {
		err := fs.WalkDir(os.DirFS(checkout), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return copyEntry(root, name, filepath.Join(checkout, name), entry.Type())
		})
		if err != nil {
			return fmt.Errorf("copy %q: %w", top, err)
		}
	}
	return nil
}

func copyEntry(root *os.Root, name, source string, kind fs.FileMode) error {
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
		return root.Symlink(target, name)
	}
	return nil // a socket or pipe has no content
}
