package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Sandbox says which files a command may write and read. It guards against
// accidents, not against a hostile program: the network stays open.
//
// Each path stands for all that lies under it. Where paths nest, the deepest
// decides, and a path that is both allowed and denied is allowed.
type Sandbox struct {
	// Writable is all that can be written. Paths that are absent when a command starts are skipped.
	Writable []string
	// ReadOnly makes exceptions to Writable.
	ReadOnly []string
	// Unreadable holds files that can be neither read nor run. Their names can still be listed.
	Unreadable []string
	// Readable makes exceptions to Unreadable, and so does Writable.
	Readable []string
}

// resolved gives the sandbox with absolute paths that hold no symlink.
func (s Sandbox) resolved() Sandbox {
	return Sandbox{
		Writable:   resolveAll(s.Writable),
		ReadOnly:   resolveAll(s.ReadOnly),
		Unreadable: resolveAll(s.Unreadable),
		Readable:   resolveAll(s.Readable),
	}
}

// rule allows or denies one kind of access under a path.
type rule struct {
	path  string
	allow bool
}

// rules is ordered so that the last rule over a path decides.
type rules []rule

func (s Sandbox) writeRules() rules { return newRules(s.Writable, s.ReadOnly) }

func (s Sandbox) readRules() rules {
	return newRules(slices.Concat([]string{"/"}, s.Readable, s.Writable), s.Unreadable)
}

func newRules(allowed, denied []string) rules {
	var all rules
	for _, path := range denied {
		all = append(all, rule{path: path})
	}
	for _, path := range allowed {
		all = append(all, rule{path: path, allow: true})
	}
	slices.SortStableFunc(all, func(a, b rule) int { return cmp.Compare(len(a.path), len(b.path)) })
	return all
}

// resolveAll drops empty paths, which would otherwise mean pawl's own folder.
func resolveAll(paths []string) []string {
	var resolved []string
	for _, path := range paths {
		if path != "" {
			resolved = append(resolved, Resolve(path))
		}
	}
	return resolved
}

// Resolve makes path absolute, and follows the symlinks in the part of it that exists.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is dir or lies in it. Both must be clean.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
