package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
)

// ResolveAll resolves each path. It drops empty ones, which would otherwise mean pawl's own folder.
func ResolveAll(paths []string) []string {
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

// WithinAny reports whether path is Within one of dirs.
func WithinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

// Exposes reports whether granting path lets a command write in a protected one.
func Exposes(path string, protected []string) bool {
	path = Resolve(path)
	return slices.ContainsFunc(ResolveAll(protected), func(other string) bool {
		return Within(path, other) || Within(other, path)
	})
}
