package starter

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/config"
)

func draft(t *testing.T, project Project, preset Preset, files map[string]string) (config.Document, string, error) {
	t.Helper()
	project.Root = t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(project.Root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	doc, _ := config.Open(project.Root)
	doc, imports, err := Draft(doc, project, preset)
	var notes []string
	for _, imported := range imports {
		notes = append(notes, imported.Notes...)
	}
	return doc, strings.Join(notes, "\n"), err
}

func holds(t *testing.T, doc config.Document, want map[string]string) {
	t.Helper()
	c, problems := doc.Config()
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	for key, value := range want {
		if got, err := c.Get(key); got.Value != value {
			t.Errorf("%s is %q (%v), want %q", key, got.Value, err, value)
		}
	}
}

func TestDetectionAndPresets(t *testing.T) {
	doc, _, _ := draft(t, Project{Setup: "npm ci"}, "", map[string]string{"go.mod": ""})
	holds(t, doc, map[string]string{"setup": "npm ci", "checks.task": "[go test ./...]"})
	for _, preset := range Presets() {
		doc, _, err := draft(t, Project{}, preset, nil)
		c, _ := doc.Config()
		again, _ := preset.Apply(doc, Project{Root: t.TempDir()})
		if err != nil || len(c.Checks.Task) == 0 || len(c.Sandbox.Writable) == 0 || again.Text() != doc.Text() {
			t.Errorf("%s: %v\n%s", preset, err, again.Text())
		}
	}
}

func TestPresetKeepsWhatIsThere(t *testing.T) {
	doc, _ := config.Open(t.TempDir())
	doc, _ = Preset("rust").Apply(doc.WithText("setup: mine\nchecks: {task: lint}\n"), Project{Root: t.TempDir()})
	holds(t, doc, map[string]string{"setup": "mine", "checks.task": "[lint, cargo test]"})
}

const lorchFile = `{
	"version": "1.0", "workspace_root": ".",
	"policy": {"concurrency": 1, "retry": {"max_attempts": 2}, "colour": true},
	"agents": {
		"builder": {"cmd": ["./shim", "--as={role}"], "env": {"LEVEL": "2", "API_KEY": "hunter2"},
			"heartbeat_interval_s": 5, "timeouts_s": {"implement": 300, "implement_changes": 900}},
		"reviewer": {"cmd": ["claude"], "env": {"ROLE": "r"}},
		"spec_maintainer": {"cmd": ["./keeper"]},
		"orchestration": {"enabled": true, "cmd": ["./shim", "{role}"], "timeouts_s": {"task_discovery": 45}}
	},
	"tasks": [{"id": "T-1", "goal": "Say: \"hi\"\nthen stop", "owner": "x"}]
}`

func TestImportLorch(t *testing.T) {
	doc, notes, _ := draft(t, Project{}, "", map[string]string{"lorch.json": "\uFEFF" + strings.ReplaceAll(lorchFile, "\n", "\r\n")})
	holds(t, doc, map[string]string{
		"jobs":                               "1",
		"agents.lorch-builder":               "{kind: ndjson, command: [./shim, --as=builder], env: {API_KEY: '${API_KEY}', LEVEL: \"2\"}}",
		"agents.lorch-orchestration.command": "[./shim, orchestration]",
		"roles":                              "{builder: lorch-builder, reviewer: claude, spec_maintainer: lorch-spec_maintainer, planner: lorch-orchestration}",
		"timeouts.implement":                 "15m",
		"timeouts.intake":                    "45s",
		"timeouts.heartbeat":                 "5s",
		"tasks.0.goal":                       "Say: \"hi\"\nthen stop",
	})
	want := `agents.builder.env.API_KEY: the secret is not copied; export it before running pawl
agents.builder.timeouts_s.implement_changes: pawl has one timeouts.implement, set to the longest: 15m
agents.reviewer.cmd: claude does not speak lorch's protocol, so pawl's own claude agent has the role
tasks.0.owner: not carried over: only id and goal are
policy.retry: not carried over: a crashed agent is restarted five times, and failed work climbs the ladder
policy.colour: not carried over: pawl has no such setting
agents.reviewer.env: not carried over: it was meant for an agent that speaks lorch's protocol`
	if diff := cmp.Diff(want, notes); diff != "" {
		t.Error(diff)
	}
}

const chooFile = `parallelism: 6
target_branch: trunk
worktree:
  base_path: .trees
  setup:
    - {command: "cd / && echo 'one'"}
    - {command: echo skipped, if: absent file}
    - {command: "ls .choo.yaml # last", if: .choo.yaml}
provider: {type: codex, providers: {codex: {command: /opt/codex}}}
claude: {max_turns: 30}
baseline_checks:
  - {name: vet, command: go vet ./..., pattern: "*.go"}
code_review: {provider: claude, max_fix_iterations: 1}
`

func TestImportChoo(t *testing.T) {
	doc, notes, _ := draft(t, Project{}, "", map[string]string{".choo.yaml": chooFile})
	holds(t, doc, map[string]string{
		"jobs": "6", "roles.builder": "codex", "roles.reviewer": "claude", "review.rounds": "2",
		"agents.codex.command": "[/opt/codex]", "agents.claude.args": `[--max-turns, "30"]`, "checks.final": "[go vet ./...]",
	})
	for _, left := range []string{"target_branch: not", "worktree.base_path: not", "baseline_checks.0.pattern: not"} {
		if !strings.Contains(notes, left) || strings.Count(notes, "\n") != 2 {
			t.Errorf("no %q in\n%s", left, notes)
		}
	}
	c, _ := doc.Config()
	setup := exec.Command("sh", "-c", "touch .choo.yaml && "+c.Setup)
	setup.Dir = t.TempDir()
	if output, err := setup.CombinedOutput(); string(output) != "one\n.choo.yaml\n" {
		t.Errorf("%s gave %q, %v", c.Setup, output, err)
	}
}

func TestTheFirstImportWins(t *testing.T) {
	doc, notes, _ := draft(t, Project{}, "", map[string]string{"lorch.json": lorchFile, ".choo.yaml": "parallelism: 6"})
	holds(t, doc, map[string]string{"jobs": "1"})
	if !strings.Contains(notes, "parallelism: not carried over: jobs comes from lorch.json") {
		t.Error(notes)
	}
}

func TestBrokenImportsNameTheLine(t *testing.T) {
	for name, text := range map[string]string{"lorch.json": "{\n,}", ".choo.yaml": "a: 1\nb: c: d"} {
		if _, _, err := draft(t, Project{}, "", map[string]string{name: text}); err == nil || !strings.HasPrefix(err.Error(), name+": line 2") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
