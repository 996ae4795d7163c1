package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/must"
)

const commented = `# top

jobs:   4   # aligned
setup: 'make é'
spec:   # later

checks:
    # before
    task:
    - go vet ./...  # fast
    # slow one
    - |
      go test \
        ./...

    final: [a, # first
            b]
agents: {mine: {kind: command, command: [./a]}}  # inline
ladder:
  - model: opus # big
    thinking: extended
# end
`

func open(t testing.TB, text string) Document {
	t.Helper()
	doc, err := Open(write(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestSetChangesOnlyItsValue(t *testing.T) {
	const unset = "(unset)"
	for _, test := range []struct{ key, value, old, new string }{
		{"jobs", "12", "4   #", "12   #"},
		{"jobs", "4", "", ""},
		{"setup", "it's", "'make é'", "'it''s'"},
		{"spec", "true", "spec: ", `spec: "true" `},
		{"pipeline", "no", "# end\n", "# end\npipeline: false\n"},
		{"budget.run_usd", "2.50", "# end\n", "# end\nbudget:\n  run_usd: 2.5\n"},
		{"checks.jobs", "1", "b]\n", "b]\n    jobs: 1\n"},
		{"checks.task.0", "a: b", "go vet ./...", "'a: b'"},
		{"checks.task.1", "x\ny", "|\n      go test \\\n        ./...", `"x\ny"`},
		{"checks.task.2", "! grep x", "./...\n\n", "./...\n    - '! grep x'\n\n"},
		{"checks.task.0", unset, "    - go vet ./...  # fast\n", ""},
		{"checks.task", "go vet .", "./...  # fast\n    # slow one\n    - |\n      go test \\\n        ./...", ".  # fast"},
		{"checks.final", "[c, 'd, e']", "    final: [a, # first\n            b]", "    # first\n    final: [c, 'd, e']"},
		{"agents.mine.env.A_KEY", "${B}", "[./a]", "[./a], env: {A_KEY: '${B}'}"},
		{"agents.mine", unset, "{mine: {kind: command, command: [./a]}}", "{}"},
		{"ladder.0.agent", "codex", "extended\n", "extended\n    agent: codex\n"},
		{"ladder.1", "{model: x}", "extended\n", "extended\n  - {model: x}\n"},
		{"ladder.0.thinking", unset, "    thinking: extended\n", ""},
		{"setup", unset, "setup: 'make é'\n", ""},
		{"fleet.tls", unset, "", ""},
	} {
		for _, saved := range []func(string) string{
			strings.Clone,
			func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
			func(text string) string { return strings.TrimSuffix(text, "\n") },
		} {
			doc := open(t, saved(commented))
			got, err := doc.Set(test.key, test.value)
			if test.value == unset {
				got, err = doc.Unset(test.key)
			}
			if want := saved(strings.Replace(commented, test.old, test.new, 1)); err != nil || got.Text() != want {
				t.Errorf("%s = %q: %v\n%q\nwant\n%q", test.key, test.value, err, got.Text(), want)
			}
		}
	}
}

func TestSetInOtherLayouts(t *testing.T) {
	for _, test := range []struct{ text, key, value, want string }{
		{"", "agents.claude.env.A", "1", "agents:\n  claude:\n    env:\n      A: \"1\"\n"},
		{"# c\n", "copy", ".env", "# c\ncopy: [.env]\n"},
		{"checks: # c\njobs: 1\n", "checks.task", "x", "checks: # c\n  task: [x]\njobs: 1\n"},
		{"copy: a\n", "copy.1", "b", "copy: [a, b]\n"},
		{"copy:\n  - a # c\n", "copy", "", "copy: [] # c\n"},
		{"Budget: {run-usd: 1}\n", "budget.run_usd", "2", "Budget: {run-usd: 2}\n"},
		{"jobs: 0\nnope: 1\n", "jobs", "2", "jobs: 2\nnope: 1\n"},
		{"jobs: 1\n...\n", "plan", "p", "jobs: 1\nplan: p\n...\n"},
		{"roles: {builder: gemini}\n", "ladder.1.model", "m", "roles: {builder: gemini}\nladder: [{}, {model: m}]\n"},
		{"agents:\n  a: &a {env: {A: b}}\n  b: {<<: *a}\n", "agents.b.env.C", "d", "agents:\n  a: &a {env: {A: b}}\n  b: {<<: *a, env: {A: b, C: d}}\n"},
	} {
		got, err := open(t, test.text).Set(test.key, test.value)
		must.Equal(t, err, nil)
		must.Equal(t, got.Text(), test.want)
	}
}

func TestSetRefuses(t *testing.T) {
	for _, test := range []struct{ text, key, value, want string }{
		{"", "jbos", "1", `did you mean "jobs"?`},
		{"", "jobs", "", "whole number"},
		{"", "jobs.x", "1", "holds a single value"},
		{"", "copy.3", "x", "the next new one is 0"},
		{"", "checks", "{", "not valid YAML"},
		{"", "agents.claude.env.A_KEY", "x", "never stores a secret"},
		{"", "agents.new.kind", "command", "agents.new.command: is missing"},
		{"roles: {builder: x}", "roles.builder", "y", "not an agent"},
		{"jobs: [", "jobs", "1", "pawl.yaml:1"},
		{"version: 2", "jobs", "1", "upgrade pawl"},
		{"jobs: &n 2\nchecks: {jobs: *n}", "jobs", "1", "by hand"},
	} {
		got, err := open(t, test.text).Set(test.key, test.value)
		if err == nil || !strings.Contains(err.Error(), test.want) || got.Changed() {
			t.Errorf("%s = %q gave %v, want %q", test.key, test.value, err, test.want)
		}
	}
}

func TestWhatGetPrintsSetTakes(t *testing.T) {
	want := load(t, manualExample(t))
	doc := open(t, "")
	for _, key := range Keys() {
		setting, err := want.Get(key)
		if err == nil {
			doc, err = doc.Set(key, setting.Value)
		}
		if err != nil {
			t.Fatal(key, err)
		}
	}
	got, _ := doc.Config()
	got.Tasks, got.Env.Pass = want.Tasks, want.Env.Pass // empty and unset alike
	got.Checks.ByCores = want.Checks.ByCores            // a default that is set is a choice
	must.Equal(t, got, want)
	if _, err := want.Get("agents.nobody.kind"); err == nil {
		t.Error("Get found an agent that does not exist")
	}
}

func TestSaveKeepsLinkModeAndOtherPeoplesEdits(t *testing.T) {
	root, actual := t.TempDir(), filepath.Join(write(t, "jobs: 1\n"), FileName)
	if err := os.Symlink(actual, filepath.Join(root, FileName)); err != nil {
		t.Fatal(err)
	}
	doc, _ := Open(root)
	first, _ := doc.Set("jobs", "2")
	second, _ := doc.Set("jobs", "3")
	must.Equal(t, first.Save(), nil)
	if second.Save() == nil {
		t.Error("overwrote a change made since Open")
	}
	info, _ := os.Stat(actual)
	must.Equal(t, info.Mode(), 0o600)
	must.Equal(t, readText(t, actual), "jobs: 2\n")
}

func FuzzSet(f *testing.F) {
	for _, key := range []string{"setup", "checks.task", "checks.task.1", "agents.mine.env.A", "ladder.0", "tasks.0.depends_on"} {
		f.Add(commented, key, "[a, 'b: c']")
		f.Add(clean, key, " x\n# y")
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text, key, value string) {
		doc := Document{root: root, text: text}
		_, before := doc.Config()
		changed, _ := doc.Set("setup", value)
		if c, _ := changed.Config(); changed.text != text && strings.TrimSpace(value) != "" && c.Setup != value {
			t.Errorf("setup is %q in\n%s", c.Setup, changed.text)
		}
		set, _ := doc.Set(key, value)
		unset, _ := doc.Unset(key)
		for _, result := range []Document{set, unset} {
			if _, after := result.Config(); !before.HasErrors() && after.HasErrors() {
				t.Errorf("broke the file: %v\n%s", after, result.text)
			}
		}
	})
}
