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

func matchesAny(base string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, base)
		return matched
	})
}

// isInstalled reports whether a path holds dependencies, or a cache that its tool keeps up to date.
func (w *Workspace) isInstalled(name string) bool {
	byName := func(part string) bool { return matchesAny(part, installedNames) }
	return slices.ContainsFunc(strings.Split(name, "/"), byName) || w.marksItselfInstalled(name)
}

func (w *Workspace) marksItselfInstalled(folder string) bool {
	full := filepath.Join(w.Dir, folder)
	return isCache(full) || exists(filepath.Join(full, "pyvenv.cfg"))
}

// builtOutput lists what was placed, and was neither installed nor among copies.
func (w *Workspace) builtOutput(copies []string) []string {
	return slices.DeleteFunc(slices.Clone(w.state.Placed), func(name string) bool {
		holdsIt := func(copied string) bool { return overlap(name, copied) }
		return w.isInstalled(name) || slices.ContainsFunc(copies, holdsIt)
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
	return w.forgetSetup()
}
