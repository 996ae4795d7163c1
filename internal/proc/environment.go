package proc

import (
	"slices"
	"strings"

	"pawl/internal/secret"
)

// Environment filters environ for agents and checks. It withholds the secret
// variables, except those named in pass, and drops those that would point git
// at the user's repository. withheld is the sorted names.
func Environment(environ, pass []string) (kept, withheld []string) {
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case locatesRepository(name):
		case secret.IsVariable(name, value) && !slices.Contains(pass, name):
			withheld = append(withheld, name)
		default:
			kept = append(kept, variable)
		}
	}
	slices.Sort(withheld)
	return kept, slices.Compact(withheld)
}

// locatesRepository knows the variables that git sets for its hooks and aliases.
func locatesRepository(name string) bool {
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
		"GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
		"GIT_REPLACE_REF_BASE", "GIT_NO_REPLACE_OBJECTS":
		return true
	}
	return false
}
