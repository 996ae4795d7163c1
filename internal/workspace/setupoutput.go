package workspace

import (
	"path"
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

func matchesAny(base string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, base)
		return matched
	})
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

// installTraces are what an install leaves beside the dependencies: its log, and a lock file that is not committed.
var installTraces = []string{"*.log", "*.lock", "*.lockb", "package-lock.json", "pnpm-lock.yaml"}

// mayHoldCode is false for a path that set-up left and that does not go out of date when the source changes.
func mayHoldCode(name string) bool { return !matchesAny(path.Base(name), installTraces) }
