package proc

import (
	"slices"
	"strings"
)

// Environment filters environ for agents and checks. It withholds the variables
// whose names end in _TOKEN, _KEY, _SECRET or _PASSWORD, except those named in
// pass, and drops those that would point git at the user's repository. withheld
// is the sorted names; secrets is the values of all such variables, passed or not.
func Environment(environ []string, pass []string) (kept []string, withheld []string, secrets []string) {
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		secret := namesSecret(name)
		if secret && value != "" {
			secrets = append(secrets, value)
		}
		switch {
		case locatesRepository(name):
		case secret && !slices.Contains(pass, name):
			withheld = append(withheld, name)
		default:
			kept = append(kept, variable)
		}
	}
	slices.Sort(withheld)
	return kept, slices.Compact(withheld), secrets
}

func namesSecret(name string) bool {
	cut := strings.LastIndexByte(name, '_')
	return cut >= 0 && slices.Contains([]string{"TOKEN", "KEY", "SECRET", "PASSWORD"}, strings.ToUpper(name[cut+1:]))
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
