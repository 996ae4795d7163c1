package config

import (
	"bytes"
	"io/fs"
	"path"
	"slices"

	"pawl/internal/proc"
)

// unittestCheck gives the command for a project whose tests are all written for Python's own runner,
// if pytest is neither installed nor asked for. Otherwise it gives "".
func unittestCheck(fsys fs.FS) string {
	mentions := func(word string) func(string) bool {
		return func(name string) bool { return bytes.Contains(contents(fsys, name), []byte(word)) }
	}
	tests := matching(fsys, "test_*.py", "tests/test_*.py", "test/test_*.py")
	settings := matching(fsys, "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "requirements*.txt")
	if len(tests) == 0 || proc.Installed("pytest") || hasAny(fsys, "pytest.ini", "conftest.py", "*/conftest.py") ||
		slices.ContainsFunc(slices.Concat(settings, tests), mentions("pytest")) {
		return ""
	}
	folder := path.Dir(tests[0])
	for _, name := range tests {
		if path.Dir(name) != folder || !mentions("unittest")(name) {
			return ""
		}
	}
	if folder == "." || hasAny(fsys, folder+"/__init__.py") {
		return "python3 -m unittest"
	}
	return "python3 -m unittest discover -s " + folder
}

func matching(fsys fs.FS, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(fsys, pattern) // the patterns are valid
		names = append(names, matches...)
	}
	return names
}
