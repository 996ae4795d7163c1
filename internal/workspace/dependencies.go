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
