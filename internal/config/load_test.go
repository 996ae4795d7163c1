package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/plan"
	"pawl/internal/testkit/must"
)

func write(t testing.TB, text string) string {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return root
}

func load(t testing.TB, text string) *Config {
	t.Helper()
	c, problems := Load(write(t, text))
	if c == nil {
		t.Fatalf("Load:\n%v", problems)
	}
	return c
}

func TestDefaults(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	t.Setenv("XDG_STATE_HOME", "")
	c, problems := Load(t.TempDir())
	must.Equal(t, problems, nil)
	must.Equal(t, c.Workspaces, "/home/u/.local/state/pawl/workspaces")
	must.Equal(t, c.Roles, Roles{"claude", "claude", "claude", "claude"})
	must.Equal(t, c.Checks.Jobs, runtime.NumCPU())
	must.Equal(t, c.Agents, predefined())
	for _, text := range []string{"", "# only a comment\n", "---\n", "jobs:\nchecks:\n", "version: '1.0'\n---\n"} {
		must.Equal(t, load(t, text), c)
	}
	must.Equal(t, load(t, "workspaces: ~/w").Workspaces, "/home/u/w")
	t.Setenv("XDG_STATE_HOME", "/state")
	must.Equal(t, load(t, "").Workspaces, "/state/pawl/workspaces")
}

const clean = `jobs: 2
pipeline: false
checks:
  task: [make test]
protect: [docs/**]
timeouts: {implement: 90m}
ladder: [{model: opus, thinking: extended}]
tasks:
  - {id: "1", goal: "é\nmore\n", depends_on: ["1.10"]}
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := load(t, clean)
	must.Equal(t, want.Tasks, []plan.Task{{ID: "1", Title: "é", Body: "é\nmore\n", DependsOn: []plan.TaskID{"1.10"}, File: FileName, Line: 9}})
	must.Equal(t, want.Timeouts.Implement, 90*time.Minute)
	for _, change := range [][2]string{
		{"\n", "\r\n"}, {"jobs: 2", "\uFEFFjobs: 2"}, {"jobs: 2", `Jobs: "2"`}, {"false", "No"}, {"[make test]", "make test"},
		{"docs/**", "./docs/"}, {"90m", "1h 30m"}, {"extended", "Extended"}, {"depends_on", "dependsOn"}, {"depends_on", "depends-on"},
		{`["1.10"]`, "1.10"}, {`id: "1"`, "id: 1"}, {"{implement: 90m}", "{<<: &a {implement: 1m}, implement: 90m}"},
	} {
		t.Run(change[1], func(t *testing.T) { must.Equal(t, load(t, strings.ReplaceAll(clean, change[0], change[1])), want) })
	}
}

func TestProblems(t *testing.T) {
	for text, want := range map[string]string{
		"\njbos: 2":                           `2: error: jbos: unknown key; did you mean "jobs"?`,
		"review: {zzz: 1}":                    "review.zzz: unknown key; use one of: rounds",
		"\"a\\e[0m\": 1":                      `"a\x1b[0m": unknown key`,
		"jobs: 0":                             "from 1 to",
		"jobs: 1.5":                           "whole number",
		"jobs: [1]":                           "must be a single value",
		"jobs:4":                              "a space after each colon",
		"jobs: 1\njobs: 2":                    "2: error: jobs: is already set on line 1",
		"pipeline: maybe":                     "use true or false",
		"timeouts: {idle: 60}":                "write it with a unit",
		"budget: {run_usd: -1}":               "not an amount",
		"budget: {run_usd: NaN}":              "not an amount",
		"ladder: [{thinking: extnded}]":       `ladder.0.thinking: "extnded" is not allowed; did you mean "extended"?`,
		"ladder: []":                          "has no rung",
		"ladder: [{agent: x}]":                `ladder.0.agent: "x" is not an agent`,
		"protect: ['a[']":                     "not a valid glob",
		"protect:\n  - *.lock":                "2: error: is not valid YAML",
		"\nprotect: [*lock]":                  "2: error: is not valid YAML",
		"checks:\n\ttask: x":                  "not tabs",
		"copy: [../x]":                        "not inside the repository",
		"copy:\n  - a\n  -\n":                 "copy.1: is empty",
		"checks: {task: [ -f x ]}":            "put quotes around a test",
		"checks:\n  task: ! grep -q x y":      "2: error: YAML takes a leading ! for a tag",
		"commit: {subject: '{titel}'}":        `did you mean "{title}"?`,
		"roles: {builder: none}":              "cannot be none",
		"roles: {builder: claud}":             `did you mean "claude"?`,
		"agents: {a: {kind: command}}":        "agents.a.command: is missing",
		"agents: {claude: {kind: acp}}":       "agents.claude.command: is missing",
		"agents: {a.b: {}}":                   "cannot name an agent",
		"agents: {a: {fallback: b}}":          `"b" is not an agent`,
		"agents: {codex: {command: ./a --x}}": "warning: agents.codex.command",
		"agents: {a: {command: ./a}}":         "warning: agents.a.kind: is not set",
		"```yaml\njobs: 1\n```":               "remove the ``` lines",
		"jobs:\u00a01\nplan: p":               "1: error: is not valid YAML (mapping values are not allowed in this context); replace the no-break space",
		"agents: {a: {env: {A: '${PW_N}'}}}":  "warning: agents.a.env.A: ${PW_N} is empty here",
		"notify: [{}]":                        "exactly one of",
		"notify: {command: x, format: json}":  "only to a webhook",
		"notify: {command: x, on: []}":        "nothing would be sent",
		"notify: {webhook: example}":          "not an http or https URL",
		"fleet: {address: localhost}":         "like localhost:7233",
		"fleet: {tls: true, cert_file: a}":    "go together",
		"fleet: {ca_file: a}":                 "fleet.tls: is off",
		"tasks:\n  - goal: x":                 "2: error: tasks.0.id: is missing",
		"tasks: [{id: a}]":                    "tasks.0.goal: is missing",
		"workspaces: .pawl/w":                 "is inside the repository",
		"version: 2\nnew: 1":                  "upgrade pawl",
		"jobs: 1\n---\njobs: 2":               "2: error: a second YAML document",
		"\n# caf\xe9":                         "2: error: is not UTF-8",
		"copy: &a [*a]":                       "aliases expand",

		"agents: {a: {fallback: b}, b: {fallback: a}}": "a -> b -> a",
	} {
		c, problems := Load(write(t, text))
		if len(problems) != 1 || !strings.Contains(problems.Error(), want) || problems[0].Line == 0 || (c == nil) != problems.HasErrors() {
			t.Errorf("%q gave\n%v\nwant one problem with a line and %q", text, problems, want)
		}
	}
}

func TestEveryProblemInOnePass(t *testing.T) {
	_, problems := Load(write(t, "roles: {reviewer: x}\njobs: 0\nnope: 1\ntimeouts:\n  idle: soon\n"))
	var got []string
	for _, p := range problems {
		got = append(got, fmt.Sprint(p.File, ":", p.Line, " ", p.Field))
	}
	must.Equal(t, got, []string{"pawl.yaml:1 roles.reviewer", "pawl.yaml:2 jobs", "pawl.yaml:3 nope", "pawl.yaml:5 timeouts.idle"})
}

func TestSecretsAreRefusedAndNotRepeated(t *testing.T) {
	for _, text := range []string{
		"agents: {claude: {env: {API_KEY: hunter2}}}",
		"agents: {claude: {env: {db_password: $hunter2}}}",
		"notify: {webhook: 'https://u:hunter2@example.com'}",
		"notify: {webhook: 'https://hooks.slack.com/services/hunter2'}",
		"fleet: {api_key_env: sk-hunter2}",
	} {
		if c, problems := Load(write(t, text)); c != nil || strings.Contains(problems.Error(), "hunter2") {
			t.Errorf("%s gave %v", text, problems)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := 1; i < 100; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{bomb: "aliases expand", strings.Repeat("#", plan.MaxFileBytes+1): "larger than 10 MiB"} {
		if _, problems := Load(write(t, text)); len(problems) != 1 || !strings.Contains(problems.Error(), want) {
			t.Errorf("got %v, want %q", problems, want)
		}
	}
}

func TestWorkspacesBehindASymlink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	root := write(t, "workspaces: "+link+"/new")
	if err := os.Symlink(root, link); err != nil {
		t.Fatal(err)
	}
	if c, _ := Load(root); c != nil {
		t.Errorf("accepted %s", c.Workspaces)
	}
}

func TestConfigTravelsAsJSONWithoutSecrets(t *testing.T) {
	t.Setenv("MINE", "hunter2")
	c := load(t, "agents: {a: {kind: ndjson, command: a, env: {A_KEY: '${MINE}'}}}\nnotify: {webhook: '${MINE}'}")
	must.Equal(t, c.Notify, []Notify{{Webhook: "${MINE}", Format: FormatJSON, On: occasions()}})
	data, err := json.Marshal(c)
	var back *Config
	if err != nil || json.Unmarshal(data, &back) != nil || strings.Contains(string(data), "hunter2") {
		t.Fatal(err, string(data))
	}
	must.Equal(t, back, c)
	must.Equal(t, back.Agents["a"].Kind, agent.NDJSON)
}

func BenchmarkLoad10000Tasks(b *testing.B) {
	var text strings.Builder
	text.WriteString("tasks:\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "  - id: T-%d\n    goal: Add the handler for route %[1]d\n    check: go test ./r%[1]d\n    depends_on: [T-%d]\n", i+1, i)
	}
	root := write(b, text.String())
	for b.Loop() {
		if c, problems := Load(root); c == nil {
			b.Fatal(problems)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(clean)
	f.Add(commented)
	f.Add("agents: {a: &a {kind: command, command: x, env: {A: b}}, b: {<<: *a, fallback: a}}\nnotify: {command: x}")
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		c, problems := decode(root, []byte(text))
		if problems.HasErrors() {
			return
		}
		if _, ok := c.Agents[c.Roles.Builder]; !ok || c.Jobs < 1 || len(c.LadderFor(c.Roles.Builder)) == 0 {
			t.Errorf("accepted %+v", c)
		}
		if _, err := json.Marshal(c); err != nil {
			t.Error(err)
		}
	})
}
