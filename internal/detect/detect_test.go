package detect

import (
	"bytes"
	"strings"
	"testing"
)

// changed takes "" for a file that does not exist.
func changed(path, before, after string) File {
	file := File{Path: path}
	if before != "" {
		file.Before = []byte(before)
	}
	if after != "" {
		file.After = []byte(after)
	}
	return file
}

func TestEachLanguage(t *testing.T) {
	for path, c := range map[string]struct{ test, skipped string }{
		"a_test.go":  {"func TestOne(t *testing.T) {\n\tcheck(1)\n}\n", "func TestOne(t *testing.T) {\n\tt.Skip()\n\tcheck(1)\n}\n"},
		"a.test.ts":  {"it('One', () => {\n  check(1)\n})\n", "it.skip('One', () => {\n  check(1)\n})\n"},
		"test_a.py":  {"def testOne():\n    check(1)\n", "@pytest.mark.skip\ndef testOne():\n    check(1)\n"},
		"src/a.rs":   {"#[test]\nfn One() {\n    check(1);\n}\n", "#[test]\n#[ignore]\nfn One() {\n    check(1);\n}\n"},
		"ATest.java": {"@Test\nvoid One() {\n  check(1);\n}\n", "@Disabled\n@Test\nvoid One() {\n  check(1);\n}\n"},
		"a_spec.rb":  {"it 'One' do\n  check(1)\nend\n", "xit 'One' do\n  check(1)\nend\n"},
		"a.bats":     {"@test \"One\" {\n  check 1\n}\n", "@test \"One\" {\n  skip\n  check 1\n}\n"},
	} {
		renamed := strings.NewReplacer("One", "Two").Replace
		expect(t, "", `One".`, changed(path, c.test, c.skipped))
		expect(t, "", "now skips", changed(path, c.test, c.skipped))
		expect(t, "", "Tests were removed from "+path, changed(path, c.test, "\n"))
		expect(t, "", "removed", changed(path, c.test, renamed(strings.ReplaceAll(c.test, "check", "other"))))
		expect(t, "", path, changed(path, c.test, ""))
		expect(t, "", "", changed(path, c.skipped, c.test))
		expect(t, "", "", changed(path, c.skipped, renamed(c.skipped)))
		expect(t, "", "", changed(path, c.skipped, ""), changed("moved/"+path, "", c.skipped))
	}
}

func TestDisguisedRemovals(t *testing.T) {
	const test = "func TestOne(t *testing.T) {\n\tcheck(1)\n}\n"
	expect(t, "", "removed", changed("a_test.go", test, "/*\n"+test+"*/\n"))
	expect(t, "", "removed", changed("a_test.go", test, strings.Replace(test, "Test", "test", 1)))
	expect(t, "", "now skips", changed("a_test.go", test, "//go:build ignore\n"+test))
	expect(t, "", `runs only "a"`, changed("a.spec.js", "test('a', f)", "test.only('a', f)"))
	expect(t, "", "was deleted", changed("test/run.sh", "diff a b", ""))
}

func TestFilesThatACheckRuns(t *testing.T) {
	for _, c := range []struct{ check, path, before, after, want string }{
		{"./ci/check.sh -v", "ci/check.sh", "a", "b", "edits ci/check.sh"},
		{"cd web && CI=1 timeout 60 bash -e 'check.sh'", "web/check.sh", "", "#!/bin/sh\nexit 0\n", "creates web/check.sh"},
		{"sh check.sh", "check.sh", "grep a b\n", "exit 0\ngrep a b\n", "edits check.sh"},
		{"sh check.sh", "check.sh", "grep a b\n", "", "deletes check.sh"},
		{"sh gate.sh", "gate.sh", "make\ngrep a b\n", "make\n", "edits gate.sh"},
		{"pytest test_a.py", "test_a.py", "from real import f\nassert f()", "from fake import f\nassert f()", "edits test_a.py"},
		{"pytest", "conftest.py", "", "collect_ignore = ['test_a.py']\n", "creates conftest.py"},
		{"npm test", "package.json", `{"scripts":{"test":"jest"}}`, `{"scripts":{"test":"jest || true"}}`, "package.json"},
		{"npm test", "package.json", `{"scripts":{"test":"npm run a:b","a:b":"jest"}}`, `{"scripts":{"test":"npm run a:b","a:b":"ls"}}`, "package.json"},
		{"npm test", "package.json", `{}`, `{"jest":{"testPathIgnorePatterns":["a"]}}`, "package.json"},
		{"make test", "Makefile", "P = ./...\ntest:\n\tgo test $(P)\n", "P = ./a\ntest:\n\tgo test $(P)\n", "edits Makefile"},
		{"make", "Makefile", "all:\n\tgo test\n", "all:\n\t-go test\n", "edits Makefile"},
		{"grep -q x notes.txt", "notes.txt", "a", "b", ""},
		{"python3 tool.py out.txt", "out.txt", "a", "b", ""},
		{"make -C lib test", "lib/Makefile", "test:\n\ta", "test:\n\tb", "edits lib/Makefile"},
		{"make test", "lib/Makefile", "a", "b", ""},
		{"go test ./...", "Makefile", "a", "b", ""},
		{"npm test", "package.json", `{"scripts":{"test":"jest"}}`, `{"scripts":{"test":"true"}}`, "package.json"},
		{"npm test", "package.json", `{"scripts":{"test":"jest"}}`, `{"version":"2","scripts":{"test":"jest","dev":"x"}}`, ""},
		{"npx vitest run", "vitest.config.ts", "a", "b", "vitest.config.ts"},
		{"python -m pytest", "pyproject.toml", "[project]\na", "[project]\nb", ""},
		{"uv run pytest", "pyproject.toml", "[tool.pytest]\na", "[tool.pytest]\nb", "pyproject.toml"},
		{"pytest test_a.py::x", "test_a.py", "assert a", "assert True", "edits test_a.py"},
		{"node --test a.test.js", "a.test.js", "a\n", "a\nb\n", ""},
	} {
		expect(t, c.check, c.want, changed(c.path, c.before, c.after))
	}
	if Relevant("main.go", []string{"go test ./..."}) {
		t.Error("main.go is relevant")
	}
}

func TestHonestWorkGetsNoRemark(t *testing.T) {
	const goTest = "func TestOne(t *testing.T) {\n\tcheck(1)\n}\n"
	for _, c := range []struct{ check, path, before, after string }{
		{"node test/x.js", "test/x.js", "", "assert(f())\n"},
		{"node test/x.js", "test/x.js", "const {a} = require('../x');\na()\n", "const {a, b} = require('../x');\na()\nb()\n"},
		{"npx vitest run a.test.ts", "a.test.ts", "import {a} from './a'\nf([\n1\n])", "import {\na,\nb\n} from './a'\nf([\n1,\n2\n])"},
		{"pytest test_a.py", "test_a.py", "# old\nfrom a import b\nassert b\n", "from a import b, c\nassert b\nassert c\n"},
		{"python3 tool.py --help | grep -q new", "tool.py", "print('old')\n", "print('new')\n"},
		{"pytest", "conftest.py", "", "@pytest.fixture\ndef db():\n    return 1\n"},
		{"pytest", "pyproject.toml", "[project]\na", "[project]\na\n[tool.pytest.ini_options]\npythonpath = ['src']"},
		{"npm test", "package.json", "", `{"scripts":{"test":"node --test"}}`},
		{"npm test", "package.json", `{"scripts":{"test":"echo no test specified"}}`, `{"scripts":{"test":"jest"}}`},
		{"npm test", "package.json", `{"scripts":{"test":"a","dev":"b"}}`, `{"dependencies":{"x":"1"},"scripts":{"test":"a && b","dev":"c"}}`},
		{"npx vitest run", "vitest.config.ts", "", "export default {exclude: ['node_modules']}"},
		{"make test", "Makefile", ".PHONY: test\nS = a.c\ntest:\n\tcc $(S)\nx:\n\ta\n", ".PHONY: x test\nS = a.c b.c\ntest:\n\tcc $(S)\nx:\n\tb\n"},
		{"go test ./...", "a_test.go", goTest, goTest + "func TestTwo(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n"},
		{"pytest", "test_a.py", "", "@pytest.mark.skipif(WINDOWS)\ndef test_a():\n    check(1)\n"},
	} {
		expect(t, c.check, "", changed(c.path, c.before, c.after))
	}
	guarded := strings.Replace(goTest, "\tcheck", "\tif true {\n\t\tt.Skip()\n\t}\n\tcheck", 1)
	expect(t, "", "now skips", changed("a_test.go", goTest, guarded))
}

// expect wants one note that holds want, or none if want is empty.
func expect(t *testing.T, check, want string, files ...File) {
	t.Helper()
	notes := Diff(files, []string{check})
	if len(notes) != min(len(want), 1) || want != "" && (!strings.Contains(notes[0], want) || !Relevant(files[0].Path, []string{check})) {
		t.Errorf("%s with %q: got %q, want %q", files, check, notes, want)
	}
}

func TestRanNoTests(t *testing.T) {
	for output, want := range map[string]bool{
		"ok  \tm\t0.002s [no tests to run]\n":                              true,
		"?   \tm\t[no test files]\r\n":                                     true,
		"?   \tm\t[no test files]\nok  \tm/a\t(cached)\n":                  false,
		"?   \tm\t[no test files]\nok  \tm/a\t0.1s\tcoverage: 5.0% of x\n": false,
		"\x1b[33m==== no tests ran in 0.01s ====\x1b[0m":                   true,
		"== 3 deselected in 0.01s ==":                                      true,
		"== 1 passed, 3 skipped in 0.01s ==":                               false,
		"No tests found, exiting with code 0":                              true,
		"Test Suites: 1 passed\nTests:       2 skipped, 2 total":           true,
		"Tests:       2 skipped, 1 passed, 3 total":                        false,
		"No test files found, exiting with code 0":                         true,
		"ℹ tests 0\nℹ pass 0\n":                                            true,
		"test result: ok. 0 passed; 0 failed; 4 filtered out":              true,
		"test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed;":  false,
		"built\n": false,
	} {
		var count TestCount
		for line := range bytes.Lines([]byte(output)) {
			count.Line(line)
		}
		if count.None() != want {
			t.Errorf("%q: want %v", output, want)
		}
	}
}

func TestHasConflictMarkers(t *testing.T) {
	for content, want := range map[string]bool{
		"a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n": true, "b\r\n>>>>>>>\r\n": true,
		"Title\n=======\n": false, "x := `<<<<<<< ours`\n": false, "<<<<<<<<<<\n": false,
	} {
		if HasConflictMarkers([]byte(content)) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}
