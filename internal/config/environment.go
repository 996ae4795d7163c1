package config

import (
	"os"
	"path/filepath"
	"strings"

	"pawl/internal/secret"
)

var referencePattern = lazyPattern(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// Expand replaces each ${NAME} with that variable of pawl's environment. Any
// other dollar sign stays as it is.
func Expand(text string) string {
	return referencePattern().ReplaceAllStringFunc(text, func(reference string) string {
		return os.Getenv(strings.Trim(reference, "${}"))
	})
}

func hasReference(text string) bool { return referencePattern().MatchString(text) }

// IsLiteralSecret reports whether giving an agent this variable would store a secret.
func IsLiteralSecret(name, value string) bool {
	return value != "" && secret.IsVariable(name, value) && !hasReference(value)
}

// checkLiteral refuses a secret that is written out. Where its name leaves room for doubt, it only warns.
func (r *reader) checkLiteral(field, name, value string) {
	const advice = `%s never stores a secret; put it in the environment and write "${%s}" here`
	switch {
	case !IsLiteralSecret(name, value):
	case secret.HasPlainName(name):
		r.fail(field, advice, FileName, name)
	case len(secret.InVariable(name, value)) > 0:
		r.warn(field, advice, FileName, name)
	}
}

func (r *reader) warnOfUnset(field, text string) {
	for _, reference := range referencePattern().FindAllString(text, -1) {
		if Expand(reference) == "" {
			r.warn(field, "%s is empty here; export it before running pawl", reference)
		}
	}
}

// Resolve makes a path from pawl.yaml absolute: ~ is the home folder, and a
// relative path starts at root.
func Resolve(root, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(root, path)
}

// WritablePaths gives sandbox.writable as absolute paths on this machine.
func (s Sandbox) WritablePaths(root string) []string {
	paths := make([]string, len(s.Writable))
	for i, path := range s.Writable {
		paths[i] = Resolve(root, path)
	}
	return paths
}

func defaultWorkspaces() string {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "pawl", "workspaces")
	}
	return "~/.local/state/pawl/workspaces"
}

// isInside reports whether path, which need not exist, is dir or lies below it.
func isInside(dir, path string) bool {
	dirInfo, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for ; ; path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(dirInfo, info) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}
