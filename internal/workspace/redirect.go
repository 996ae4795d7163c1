package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// homes are the variables that say where logins are kept, which no workspace has.
var homes = []string{"HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"}

// redirect points the paths in an environment that lead to the checkout's source at the same place in dir.
func (u *userFiles) redirect(environ []string, dir string) []string {
	// An absolute path, with the separator or short option before it.
	optionPath := regexp.MustCompile(`(?:^|[\s;,="'@])(?:-[A-Za-z])?(?:` + u.pathStarts() + `)[^\s;,"']*`)
	redirectMatch := func(match string) string {
		start := strings.IndexByte(match, '/')
		return match[:start] + u.redirectPath(match[start:], dir)
	}
	redirected := make([]string, len(environ))
	for i, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		redirected[i] = variable
		if slices.Contains(homes, name) || !strings.Contains(value, "/") {
			continue
		}
		elements := strings.Split(value, ":")
		for j, element := range elements {
			// An element is one path, or text with paths in it, such as "-I/a --require=/b".
			if _, err := os.Lstat(element); err == nil && filepath.IsAbs(element) {
				elements[j] = u.redirectPath(element, dir)
			} else {
				elements[j] = optionPath.ReplaceAllStringFunc(element, redirectMatch)
			}
		}
		redirected[i] = name + "=" + strings.Join(elements, ":")
	}
	return redirected
}

// pathStarts is a pattern for the start of an absolute path. The roots are
// spelled out, since they may hold characters that would otherwise end a path.
func (u *userFiles) pathStarts() string {
	var starts strings.Builder
	for _, root := range u.roots {
		starts.WriteString(regexp.QuoteMeta(strings.ToValidUTF8(root, "\uFFFD")) + "|")
	}
	return starts.String() + "/"
}

func (u *userFiles) redirectPath(path, dir string) string {
	// In a URL, two slashes start a host's name, and more than two a file's.
	slashes := len(path) - len(strings.TrimLeft(path, "/"))
	if slashes == 2 {
		return path
	}
	name, kind, ok := u.sourceName(path)
	if !ok {
		return path
	}
	// A workspace will never have an untracked file, but a builder may create an untracked folder.
	if info, err := os.Stat(path); kind == untracked && err == nil && !info.IsDir() {
		return path
	}
	redirected := path[:slashes-1] + filepath.Join(dir, name)
	if strings.HasSuffix(path, "/") {
		redirected += "/"
	}
	return redirected
}
