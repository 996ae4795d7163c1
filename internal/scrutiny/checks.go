package scrutiny

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// use says what a file is to a check.
type use int

const (
	unused use = iota
	script
	namedTest
	configuration
)

const (
	interpreters = "sh bash zsh dash source . python python3 node ruby perl php tsx ts-node bats pwsh"
	wrappers     = "env exec time timeout nice command npx bunx uv poetry pipenv bundle run if then else do ! {"
	jsRunners    = "package.json jest.config.* vitest.config.* vitest.workspace.* .mocharc* playwright.config.* karma.conf.*"
	pyRunners    = "pytest.ini conftest.py tox.ini pyproject.toml setup.cfg"
)

// configurations gives patterns for the names of the files that steer a program.
func configurations(program string) string {
	switch program {
	case "make", "gmake":
		return "Makefile makefile GNUmakefile *.mk"
	case "just":
		return "justfile Justfile .justfile"
	case "task":
		return "Taskfile.y*ml"
	case "npm", "yarn", "pnpm", "bun", "jest", "vitest", "mocha", "playwright":
		return jsRunners
	case "pytest", "tox", "nox":
		return pyRunners + " noxfile.py"
	case "rake", "rspec":
		return "Rakefile .rspec"
	case "cargo":
		return "nextest.toml"
	case "golangci-lint":
		return ".golangci.*"
	case "eslint":
		return "eslint.config.* .eslintrc* .eslintignore"
	}
	return ""
}

func oneOf(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// useOf splits a check roughly, as nothing is run: a wrong guess costs a note.
func useOf(file, check string) use {
	dir := "."
	unquoted := strings.NewReplacer(`"`, "", `'`, "", "$PWD/", "").Replace
	for command := range strings.FieldsFuncSeq(check, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		words := strings.Fields(unquoted(command))
		if len(words) == 2 && words[0] == "cd" {
			dir = path.Join(dir, words[1])
		} else if u := commandUse(file, dir, words); u != unused {
			return u
		}
	}
	return unused
}

func commandUse(file, dir string, words []string) use {
	for i, word := range words {
		program := path.Base(word)
		switch {
		case path.Join(dir, word) == file && (languageOf(file) == nil || i == 0 || !slices.Contains(words[:i], "--test")):
			return script
		case oneOf(interpreters, program), oneOf(wrappers, program), program == "go" && slices.Contains(words, "run"),
			strings.Contains(word, "="), strings.ContainsAny(word[:1], "-0123456789"):
			continue
		}
		return programUse(file, dir, program, words[i:])
	}
	return unused
}

func programUse(file, dir, program string, words []string) use {
	dirs := []string{dir}
	for i := 1; i < len(words); i++ {
		operand, _, _ := strings.Cut(words[i], "::")
		if named := path.Join(dir, operand); named == file {
			if configurations(program) != "" && oneOf("-f -c --file --config", words[i-1]) {
				return configuration
			}
			if l := languageOf(file); l != nil && !l.inSource {
				return namedTest
			}
		} else if oneOf("-C --prefix --dir --cwd -w --workspace", words[i-1]) {
			dirs = append(dirs, named)
		}
	}
	name := path.Base(file)
	// These are found from other folders too.
	if !slices.Contains(dirs, path.Dir(file)) && !oneOf("conftest.py nextest.toml", name) && path.Ext(name) != ".mk" {
		return unused
	}
	for pattern := range strings.FieldsSeq(configurations(program)) {
		if matched, _ := path.Match(pattern, name); matched {
			return configuration
		}
	}
	return unused
}

func checkNote(file File, checks []string) string {
	if (file.Before == nil) == (file.After == nil) && bytes.Equal(file.Before, file.After) {
		return ""
	}
	verb := "edits"
	if file.Before == nil {
		verb = "creates"
	} else if file.After == nil {
		verb = "deletes"
	}
	for _, check := range checks {
		switch u := useOf(file.Path, check); {
		case u == script, u == namedTest && file.After != nil && losesLines(file):
			return fmt.Sprintf("The change %s %s, which the check %.120q runs.", verb, file.Path, check)
		case u == configuration && changesSettings(file):
			return fmt.Sprintf("The change %s %s, which decides what the check %.120q runs.", verb, file.Path, check)
		}
	}
	return ""
}

// losesLines is false for a file that only grew, as a test file should.
func losesLines(file File) bool {
	lines := func(content []byte) []string { return strings.Split(strings.TrimSpace(string(content)), "\n") }
	return len(file.Before) > 0 && len(without(lines(file.Before), lines(file.After), strings.TrimSpace)) > 0
}

// changesSettings looks only at the test settings of files that also list
// dependencies and the like.
func changesSettings(file File) bool {
	switch path.Base(file.Path) {
	case "package.json":
		before, after := packageSettings(file.Before), packageSettings(file.After)
		// A new script alters nothing that ran before, unless it is the test or a hook.
		maps.DeleteFunc(after, func(name, _ string) bool {
			_, existed := before[name]
			return !existed && !strings.HasPrefix(name, "pre") && !strings.HasPrefix(name, "post") && !oneOf("test jest", name)
		})
		return !maps.Equal(before, after)
	case "pyproject.toml", "setup.cfg":
		return !slices.Equal(pytestSettings(file.Before), pytestSettings(file.After))
	}
	return true
}

func packageSettings(content []byte) map[string]string {
	var manifest struct {
		Scripts map[string]string
		Jest    json.RawMessage
	}
	if json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &manifest) != nil {
		return nil
	}
	settings := map[string]string{}
	maps.Copy(settings, manifest.Scripts)
	if manifest.Jest != nil {
		settings["jest"] += strings.Join(strings.Fields(string(manifest.Jest)), "")
	}
	return settings
}

func pytestSettings(content []byte) (lines []string) {
	inside := false
	for line := range strings.Lines(string(content)) {
		if line[0] == '[' {
			inside = strings.Contains(line, "pytest") || strings.Contains(line, "tox")
		}
		if line = strings.TrimSpace(line); inside && line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
