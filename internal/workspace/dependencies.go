package workspace

import (
	"path"
	"path/filepath"
	"slices"

	"pawl/internal/python"
)

// WithoutDependencies takes out of a checkout's paths those in a virtual environment or in node_modules.
// A workspace gets its own of each, whether or not git ignores them.
func WithoutDependencies(root string, names []string) []string {
	known := map[string]bool{".": false}
	var installed func(folder string) bool
	installed = func(folder string) bool {
		if _, seen := known[folder]; !seen {
			known[folder] = installed(path.Dir(folder)) || path.Base(folder) == "node_modules" ||
				python.IsVenv(filepath.Join(root, folder))
		}
		return known[folder]
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return installed(path.Dir(name)) })
}

// installedNames are the files and folders that package managers make.
var installedNames = []string{
	"node_modules", "bower_components", "jspm_packages", ".yarn", ".pnp.*", ".pnpm-store", ".npm", ".husky",
	".venv", "venv", ".tox", ".nox", ".eggs", "*.egg-info", "__pypackages__", ".pixi", ".conda", ".direnv",
	"vendor", ".bundle", "deps", "Pods", "Carthage", ".dart_tool", ".terraform", ".gradle", ".m2", "elm-stuff",
}

// isInstalled reports whether a path holds dependencies, or a cache that its tool keeps up to date.
func (w *Workspace) isInstalled(name string) bool {
	return hasPart(name, installedNames) || w.marksItselfInstalled(name)
}

func (w *Workspace) marksItselfInstalled(folder string) bool {
	full := filepath.Join(w.Dir, folder)
	return isCache(full) || exists(filepath.Join(full, "pyvenv.cfg"))
}

// holdsDependencies knows the folders that are installed, even if the user has not told git to ignore them.
func holdsDependencies(dir string) bool {
	isVenv := exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta"))
	return isVenv || filepath.Base(dir) == "node_modules"
}
