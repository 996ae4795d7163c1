package config

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/testkit/must"
)

func TestOverridingPredefinedAgents(t *testing.T) {
	for text, want := range map[string][]string{
		"{env: {A: b}}":                   {"opencode", "acp"},
		"{command: /opt/oc}":              {"/opt/oc", "acp"},
		"{command: /opt/oc, args: [acp]}": {"/opt/oc"},
		"{command: [npx, oc, acp]}":       {"npx", "oc", "acp"},
		"{kind: codex}":                   {"codex"},
	} {
		must.Equal(t, load(t, "agents: {opencode: "+text+"}").Agents["opencode"].Command, want)
	}
}

func TestLadderFor(t *testing.T) {
	c := load(t, "agents: {own: {ladder: {model: haiku}}, plain: {}}\nladder: [{model: opus}, {agent: codex}]")
	must.Equal(t, c.LadderFor("claude"), []plan.Rung{{Agent: "claude", Model: "opus"}, {Agent: "codex"}})
	must.Equal(t, c.LadderFor("own"), []plan.Rung{{Agent: "own", Model: "haiku"}})
	must.Equal(t, fmt.Sprint(c.LadderFor("plain")), "[sonnet/thinking sonnet/extended opus/extended opus/ultrathink]")
	must.Equal(t, fmt.Sprint(c.LadderFor("codex")), "[codex/thinking codex/extended codex/ultrathink]")
	must.Equal(t, c.LadderFor("gemini"), []plan.Rung{{Agent: "gemini"}, {Agent: "gemini"}})
}

func TestUseAgent(t *testing.T) {
	c := load(t, "agents: {twin: {}}\nroles: {reviewer: gemini, planner: none}\nladder: {model: opus}")
	must.Equal(t, c.UseAgent("twin"), nil)
	must.Equal(t, c.LadderFor("twin"), []plan.Rung{{Agent: "twin", Model: "opus"}})
	must.Equal(t, c.UseAgent("codex"), nil)
	must.Equal(t, c.Roles, Roles{Builder: "codex", Reviewer: "gemini", SpecMaintainer: "codex"})
	must.Equal(t, c.AgentFor(event.Reviewer), "gemini")
	must.Equal(t, len(c.LadderFor("codex")), 3)
	must.Equal(t, fmt.Sprint(c.UseAgent("codx")), `"codx" is not an agent; did you mean "codex"?`)
}

func TestAgentSpec(t *testing.T) {
	t.Setenv("MINE", "v")
	root := write(t, `agents:
  a: {kind: command, command: [bin/a, ./pawl.yaml, x/y], args: [./b], env: {A_KEY: "${MINE}", B: $MINE}}
  s: {kind: scripted, command: fixture.json}`)
	c, _ := Load(root)
	must.Equal(t, c.AgentSpec("a", root), agent.Spec{
		Name: "a", Kind: agent.Command, Command: []string{filepath.Join(root, "bin/a"), filepath.Join(root, FileName), "x/y"},
		Args: []string{"./b"}, Env: []string{"A_KEY=v", "B=$MINE"}, Heartbeat: 10 * time.Second, Checkout: root,
	})
	must.Equal(t, c.Agents["a"].Command[0], "bin/a")
	must.Equal(t, c.AgentSpec("s", root).Command, []string{filepath.Join(root, "fixture.json")})
	must.Equal(t, c.AgentSpec("claude", root).Command, []string{"claude"})
}

func TestDetectChecks(t *testing.T) {
	programs := t.TempDir()
	must.Do(os.WriteFile(filepath.Join(programs, "uv"), nil, 0o700))
	t.Setenv("PATH", programs)
	const scripts = `{"scripts": {"test": "vitest run"}}`
	for _, test := range []struct {
		files map[string]string
		want  []string
	}{
		{nil, nil},
		{map[string]string{"go.mod": "", "Cargo.toml": "", "Makefile": "test:"}, []string{"go test ./...", "cargo test"}},
		{map[string]string{"package.json": "\uFEFF" + scripts}, []string{"npm test"}},
		{map[string]string{"package.json": scripts, "pnpm-lock.yaml": ""}, []string{"pnpm test"}},
		{map[string]string{"package.json": scripts, "yarn.lock": ""}, []string{"yarn test"}},
		{map[string]string{"package.json": scripts, "bun.lock": ""}, []string{"bun run test"}},
		{map[string]string{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, nil},
		{map[string]string{"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, []string{"uv run pytest"}},
		{map[string]string{"pytest.ini": "", "poetry.lock": ""}, []string{"python3 -m pytest"}}, // there is no poetry
		{map[string]string{"tests/test_a.py": ""}, []string{"python3 -m pytest"}},
		{map[string]string{"Makefile": "all:\r\nlint test: all\r\n"}, []string{"make test"}},
		{map[string]string{"Makefile": ".PHONY: test\ntest := 1\nunit-test:\n"}, nil},
	} {
		files := fstest.MapFS{}
		for name, text := range test.files {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
		must.Equal(t, DetectChecks(files), test.want)
	}
}
