package kinds_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	model "pawl/internal/testkit/modelserver"
)

func TestAMissingProgramNeedsAPerson(t *testing.T) {
	t.Parallel()
	for _, kind := range []agent.Kind{agent.Claude, agent.Codex, agent.ACP, agent.Command, agent.NDJSON} {
		spec := agent.Spec{Kind: kind, Command: []string{"no-such-agent"}}
		for _, outcome := range []agent.Outcome{{Fault: kinds.Locate(spec)}, newBench(t, spec, model.Home{Temp: t.TempDir()}, false).run()} {
			if fault := expect(t, outcome, "setup/agent_missing").Fault; fault.Fix == "" || !strings.Contains(fault.Message, "no-such-agent") {
				t.Errorf("%s: %+v does not name the program and a fix", kind, *fault)
			}
		}
	}
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	plain := filepath.Join(dir, "plain")
	for path, mode := range map[string]os.FileMode{plain: 0o600, filepath.Join(dir, "claude"): 0o700} {
		if err := os.WriteFile(path, nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		spec agent.Spec
		fix  string
	}{
		{agent.Spec{Kind: agent.Claude, Env: []string{"PATH=" + dir}}, ""},
		{agent.Spec{Kind: agent.Codex, Env: []string{"PATH=" + dir}}, "npm install -g @openai/codex"},
		{agent.Spec{Kind: agent.Command, Command: []string{plain}}, "chmod +x"},
		{agent.Spec{Kind: agent.Command}, "pawl.yaml"},
		{agent.Spec{Kind: agent.Scripted, Command: []string{plain}}, ""},
		{agent.Spec{Kind: agent.Scripted, Command: []string{plain + "2"}}, "pawl.yaml"},
	} {
		if fault := kinds.Locate(c.spec); (fault == nil) != (c.fix == "") || fault != nil && !strings.Contains(fault.Fix, c.fix) {
			t.Errorf("%+v: got %#v, want the fix %q", c.spec, fault, c.fix)
		}
	}
}

func TestNewRefusesAnIncompleteSpec(t *testing.T) {
	for _, spec := range []agent.Spec{{Name: "mine", Kind: agent.ACP}, {Name: "mine", Kind: "other", Command: []string{"x"}}} {
		if _, err := kinds.New(spec); err == nil || !strings.Contains(err.Error(), `"mine"`) {
			t.Errorf("%+v: got %v, want an error that names the agent", spec, err)
		}
	}
}

func TestInspect(t *testing.T) {
	t.Parallel()
	b := shellBench(t, agent.Claude, `case $1 in --version) echo "2.1.99 (Claude Code)";; *) echo unknown command; exit 1;; esac`)
	health := kinds.Inspect(t.Context(), b.spec, b.call.Host)
	equal(t, "an old CLI", health, kinds.Health{
		Version: "2.1.99", Outdated: true, Tested: health.Tested, LoggedIn: kinds.LoginUnknown,
		LoginCommand: append(slices.Clone(b.spec.Command), "auth", "login"),
	})

	b = shellBench(t, agent.Command, "touch started")
	equal(t, "any other program", kinds.Inspect(t.Context(), b.spec, b.call.Host), kinds.Health{LoggedIn: kinds.LoginUnknown})
	equal(t, "its trace", b.read("started"), "absent")
}

func TestClaudeGetsCloudKeysOnlyWhenItUsesThem(t *testing.T) {
	for value, want := range map[string]bool{"": false, "0": false, "1": true} {
		made, err := kinds.New(agent.Spec{Kind: agent.Claude, Env: []string{"CLAUDE_CODE_USE_BEDROCK=" + value}})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "AWS key with "+value, slices.Contains(made.Needs().LoginEnv, "AWS_SECRET_ACCESS_KEY"), want)
	}
}
