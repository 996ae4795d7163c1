package workspace

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/gitid"
)

// What a set-up installs depends on the lock files alone. What it builds or generates depends on
// any file, so it holds for one tree only. Output that is not known to be installed counts as built.

// unknownTree equals no tree.
const unknownTree gitid.Tree = "unknown"

// buildCommand finds a build whose output may lie among the dependencies, as that of `prisma generate` does.
var buildCommand = regexp.MustCompile(`(^|[\s:])(build|compile|generate|codegen)($|[\s:;&])`)

// installedNames are the files and folders that package managers make.
var installedNames = []string{
	"node_modules", "bower_components", "jspm_packages", ".yarn", ".pnp.*", ".pnpm-store", ".npm", ".husky",
	".venv", "venv", ".tox", ".nox", ".eggs", "*.egg-info", "__pypackages__", ".pixi", ".conda", ".direnv",
	"vendor", ".bundle", "deps", "Pods", "Carthage", ".dart_tool", ".terraform", ".gradle", ".m2", "elm-stuff",
}

// inFolderNamed reports whether any part of a path matches one of the patterns.
func inFolderNamed(name string, patterns []string) bool {
	for part := range strings.SplitSeq(name, "/") {
		for _, pattern := range patterns {
			if matched, _ := path.Match(pattern, part); matched {
				return true
			}
		}
	}
	return false
}

// isInstalled reports whether a path holds dependencies, or a cache that its tool keeps up to date.
func (w *Workspace) isInstalled(name string) bool {
	full := filepath.Join(w.Dir, name)
	return inFolderNamed(name, installedNames) || isCache(full) || exists(filepath.Join(full, "pyvenv.cfg"))
}

// builtOutput lists what was placed, and was neither installed nor among copies.
func (w *Workspace) builtOutput(copies []string) []string {
	return slices.DeleteFunc(slices.Clone(w.state.Placed), func(name string) bool {
		return w.isInstalled(name) || slices.ContainsFunc(copies, func(copied string) bool { return overlap(name, copied) })
	})
}

// overlap reports whether two paths are the same, or one lies in the other.
func overlap(a, b string) bool {
	a, b = path.Clean(a)+"/", path.Clean(b)+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// expireBuild forgets a set-up that built from other files than those checked out.
func (w *Workspace) expireBuild() error {
	if w.state.Stamp == "" || w.state.BuiltFrom == "" || w.state.BuiltFrom == w.at.Tree {
		return nil
	}
	w.state.Stamp = ""
	return w.save()
}
