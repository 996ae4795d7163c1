package config

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/proc"
)

var makeTestPattern = lazyPattern(`(?m)^(?:[^\s:=#]+[ \t]+)*test(?:[ \t]+[^\s:=#]+)*[ \t]*::?(?:[^=:]|$)`)

// SuiteAuto is the value of Checks.Suite that asks for the commands to be detected.
const SuiteAuto = "auto"

// SuiteIn gives the test commands of the project at the root of fsys.
func (c Checks) SuiteIn(fsys fs.FS) []string {
	switch c.Suite {
	case SuiteAuto:
		return DetectChecks(fsys)
	case "":
		return nil
	}
	return []string{c.Suite}
}

// DetectChecks gives the test command of each toolchain that the project at the
// root of fsys uses. `make test` counts only where no other is found, since it
// usually runs the same tests.
func DetectChecks(fsys fs.FS) []string {
	var checks []string
	if hasAny(fsys, "go.mod") {
		checks = append(checks, "go test ./...")
	}
	if hasTestScript(fsys) {
		checks = append(checks, NodeTest(fsys))
	}
	if hasAny(fsys, "Cargo.toml") {
		checks = append(checks, "cargo test")
	}
	if command := unittestCheck(fsys); command != "" {
		checks = append(checks, command)
	} else if usesPytest(fsys) {
		checks = append(checks, PythonTest(fsys))
	}
	if checks == nil && hasMakeTest(fsys) {
		checks = append(checks, "make test")
	}
	return checks
}

// NodeTest gives the command that runs package.json's test script.
func NodeTest(fsys fs.FS) string {
	manager, _, _ := strings.Cut(gjson.GetBytes(contents(fsys, "package.json"), "packageManager").String(), "@")
	switch {
	case manager == "pnpm" || hasAny(fsys, "pnpm-lock.yaml"):
		return "pnpm test"
	case manager == "yarn" || hasAny(fsys, "yarn.lock"):
		return "yarn test"
	case manager == "bun" || hasAny(fsys, "bun.lock", "bun.lockb"):
		return "bun run test" // `bun test` is bun's own runner, not the script
	}
	return "npm test"
}

// PythonTest gives the command that runs pytest. Someone who lacks the manager that wrote the
// lock file works in an environment of their own.
func PythonTest(fsys fs.FS) string {
	switch {
	case hasAny(fsys, "uv.lock") && proc.Installed("uv"):
		return "uv run pytest"
	case hasAny(fsys, "poetry.lock") && proc.Installed("poetry"):
		return "poetry run pytest"
	}
	return "python3 -m pytest"
}

func hasTestScript(fsys fs.FS) bool {
	script := gjson.GetBytes(contents(fsys, "package.json"), "scripts.test").String()
	return strings.TrimSpace(script) != "" && !strings.Contains(script, "no test specified")
}

func hasMakeTest(fsys fs.FS) bool {
	return slices.ContainsFunc([]string{"GNUmakefile", "makefile", "Makefile"}, func(name string) bool {
		return makeTestPattern().Match(contents(fsys, name))
	})
}

func usesPytest(fsys fs.FS) bool {
	files := []string{
		"pytest.ini", "conftest.py", "test_*.py", "tests/conftest.py", "tests/test_*.py", "test/test_*.py",
	}
	namesPytest := func(name string) bool { return bytes.Contains(contents(fsys, name), []byte("pytest")) }
	return hasAny(fsys, files...) ||
		slices.ContainsFunc([]string{"pyproject.toml", "setup.cfg", "tox.ini"}, namesPytest)
}

func hasAny(fsys fs.FS, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(fsys, pattern)
		return len(matches) > 0
	})
}

// contents is empty for a file that cannot be read, which then detects nothing.
func contents(fsys fs.FS, name string) []byte {
	data, _ := fs.ReadFile(fsys, name)
	return data
}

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
