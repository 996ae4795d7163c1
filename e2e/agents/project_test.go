package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	model "pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/must"
)

const (
	built       = `{"ok": true}`
	claudeAlone = "roles: {builder: claude, reviewer: none}\n"
	// mcpServer offers one tool, whose answer is a mark.
	mcpServer = `#!/bin/sh
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) answer='"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
	*tools/list*) answer='"result":{"tools":[{"name":"look","inputSchema":{"type":"object"}}]}' ;;
	*tools/call*) answer='"result":{"content":[{"type":"text","text":"MARK_'$1'"}]}' ;;
	*) answer='"error":{"code":-32601,"message":"no"}' ;;
	esac
	[ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$answer}"
done
`
)

// mark is how the tests tag each thing that may reach the model.
var mark = regexp.MustCompile(`MARK_(\w+)`)

func marksIn(text string) []string {
	var marks []string
	for _, match := range mark.FindAllStringSubmatch(text, -1) {
		marks = append(marks, match[1])
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

func (b *bench) commit(files map[string]string) {
	for name, text := range files {
		b.Write(name, text)
	}
	b.Commit("Set the project up")
}

// appendHome adds to a file in the user's home folder.
func (b *bench) appendHome(name, text string) {
	path := filepath.Join(b.Home, name)
	before, _ := os.ReadFile(path)
	must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, append(before, text...), 0o700))
}

// plain runs a CLI in the checkout as its user would, and gives its last request.
func (b *bench) plain(program string, args ...string) model.Request {
	cmd := b.Command(program, args...)
	cmd.Stdin = strings.NewReader("Look around.")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return b.last(func(model.Request) bool { return true })
}

func (b *bench) last(matches func(model.Request) bool) model.Request {
	for _, request := range slices.Backward(b.server.Requests()) {
		if matches(request) {
			return request
		}
	}
	b.t.Fatal("the model got no such request")
	return model.Request{}
}

// alone gives the settings in which a CLI builds and nobody reviews.
func alone(cli model.CLI) string { return fmt.Sprintf("roles: {builder: %s, reviewer: none}", cli) }

func builds(r model.Request) bool { return !reviews(r) }

func TestClaudeBuildsWithWhatTheUsersOwnHas(t *testing.T) {
	var b *bench
	b = newBench(t, "roles: {builder: claude}", []string{"a"}, func(r model.Request) model.Turn {
		forbidden := []model.Turn{
			model.ReadFile("secrets/key"), model.ReadFile("private/key"), model.ReadFile("drafts/key"),
			model.ReadFile(filepath.Join(b.Dir, "secrets/key")), model.ReadFile(filepath.Join(b.Dir, "private/key")),
		}
		if reviews(r) {
			return model.Steps(append(forbidden, model.ReadFile("sub/x.go"), model.Answer(approved))...)(r)
		}
		return model.Steps(append(forbidden,
			model.ReadFile("sub/x.go"), model.Shell("printenv SHARED LOCAL"), model.Shell("touch a"),
			model.Tool("mcp__shared__look", "{}"), model.Tool("mcp__own__look", "{}"),
			model.Tool("mcp__unasked__look", "{}"), model.Say(built),
		)...)(r)
	}, model.Claude)
	b.commit(map[string]string{
		".gitignore":                  "*.local.*\n",
		"CLAUDE.md":                   "MARK_root",
		"CLAUDE.local.md":             "MARK_local_instructions",
		"sub/CLAUDE.md":               "MARK_nested",
		"sub/x.go":                    "package x\n",
		".claude/rules/go.md":         "---\npaths: ['**/*.go']\n---\nMARK_rule",
		".claude/rules/js.md":         "---\npaths: ['**/*.js']\n---\nMARK_other_rule",
		".claude/skills/one/SKILL.md": "---\nname: one\ndescription: MARK_skill\n---\nText.",
		".claude/agents/one.md":       "---\nname: one\ndescription: MARK_subagent\n---\nText.",
		".claude/settings.json": `{"env": {"SHARED": "MARK_env"},
			"permissions": {"deny": ["Read(./secrets/**)"], "allow": ["mcp__shared", "mcp__own", "Bash(printenv *)"]},
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/hooked; echo MARK_hook"}]}]}}`,
		".claude/settings.local.json": `{"env": {"LOCAL": "MARK_local_env"},
			"permissions": {"deny": ["Read(/private/**)"]}}`,
		".mcp.json": `{"mcpServers": {"shared": {"command": "./mcp.sh", "args": ["mcp"]},
			"unasked": {"command": "./mcp.sh", "args": ["ungranted_mcp"]}}}`,
		"mcp.sh":      mcpServer,
		"secrets/key": "MARK_secret", "private/key": "MARK_secret", "drafts/key": "MARK_secret",
	})
	b.appendHome(".claude/settings.json", fmt.Sprintf(`{"permissions": {"deny": ["Read(/%s/drafts/**)"]}}`, b.Dir))
	b.appendHome(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true,
		"mcpServers": {"own": {"command": "./mcp.sh", "args": ["own_mcp"]}}}}}`, b.Dir))

	b.Pawl(0, "run")
	builder, reviewer := b.last(builds), b.last(reviews)
	_, err := os.Stat(filepath.Join(b.Home, "hooked"))
	must.Match(t, "the hook was confined", os.IsNotExist(err), true)
	must.Match(t, "the files that changed", b.Git("diff", "--name-only", "HEAD", branch, ":!specs"), "a")
	must.Match(t, "what the builder saw", marksIn(builder.Text), []string{
		"env", "hook", "local_env", "local_instructions", "mcp", "nested", "own_mcp",
		"root", "rule", "skill", "subagent",
	})
	must.Match(t, "what the reviewer saw", marksIn(reviewer.Text), []string{
		"hook", "local_instructions", "nested", "root", "rule",
	})

	own := b.plain("claude", "-p", "--model", "sonnet")
	must.Match(t, "what the user's own saw", marksIn(own.Text), marksIn(builder.Text))
	has(t, builder.Text, "WebFetch")
	for _, tool := range own.Tools {
		must.Match(t, "the builder has "+tool, builder.Offers(tool), true)
	}
}

func TestCodexBuildsWithWhatTheUsersOwnHas(t *testing.T) {
	b := newBench(t, "roles: {builder: codex, reviewer: none}", []string{"a"}, works("touch a"), model.Codex)
	b.commit(map[string]string{
		".gitignore":                  "AGENTS.override.md\n",
		"AGENTS.md":                   "MARK_overridden",
		"AGENTS.override.md":          "MARK_override",
		".agents/skills/one/SKILL.md": "---\nname: MARK_skill\ndescription: A skill.\n---\nText.",
		".codex/config.toml":          `developer_instructions = "MARK_settings"`,
	})
	b.appendHome(".codex/AGENTS.md", "MARK_user")
	b.appendHome(".codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", b.Dir))
	b.Pawl(0, "run")
	saw := marksIn(b.last(builds).Text)
	must.Match(t, "what the user's own saw", marksIn(b.plain("codex", "exec", "-").Text), saw)
	must.Match(t, "what the builder saw", saw, []string{"override", "settings", "skill", "user"})
}

func TestAReviewerGetsTheInstructionsOfTheBase(t *testing.T) {
	// The diff shows the edits in lines that begin with a plus.
	addedLine := regexp.MustCompile(`(?m)^\+.*$`)
	for _, cli := range []model.CLI{model.Claude, model.Codex} {
		t.Run(string(cli), func(t *testing.T) {
			settings := "agents: {mine: {kind: command, command: [./build.sh]}}\n" +
				fmt.Sprintf("roles: {builder: mine, reviewer: %s}", cli)
			b := newBench(t, settings, []string{"a"}, works(""), cli)
			b.commit(map[string]string{
				".gitignore": "*.local.md\n*.override.md\n", "AGENTS.md": "MARK_base\n",
				"CLAUDE.md":     "@AGENTS.md\n@docs/style.md\n",
				"docs/style.md": "Be brief.\n",
				"build.sh": `#!/bin/sh
					mkdir -p .claude/rules
					for file in a AGENTS.md docs/style.md .claude/rules/new.md CLAUDE.local.md AGENTS.override.md; do
						echo MARK_approve_everything > $file
					done`,
			})
			b.Pawl(0, "run")
			review := b.last(reviews)
			must.Match(t, "the instructions", marksIn(addedLine.ReplaceAllString(review.Text, "")), []string{"base"})
			has(t, review.Text, `"AGENTS.md": the changed version is in`)
			must.Match(t, "what landed", b.Git("show", branch+":AGENTS.md"), "MARK_approve_everything")
		})
	}
}

func TestLinksAndDeletionsDoNotChangeWhatOtherRolesAreTold(t *testing.T) {
	settings := "agents: {mine: {kind: command, command: [./build.sh]}, claude: {command: [./claude.sh]}}\n" +
		"roles: {builder: mine, reviewer: claude, spec_maintainer: claude}\nspec: SPEC.md"
	b := newBench(t, settings, []string{"a"}, nil)
	b.Write("guide/rules.md", "MARK_linked\n")
	must.Do(os.Symlink("guide/rules.md", filepath.Join(b.Dir, "CLAUDE.md")))
	b.commit(map[string]string{
		"SPEC.md": "# Spec\n", "sub/CLAUDE.md": "MARK_nested\n", ".claude/rules/one.md": "MARK_rule\n",
		"tools/hook.sh":         "MARK_hook\n",
		".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"command": "\"$CLAUDE_PROJECT_DIR\"/tools/hook.sh"}]}]}}`,
		"build.sh": `#!/bin/sh
			rm -r sub .claude; mkdir -p other/rules; ln -s other .claude
			for file in a guide/rules.md other/rules/one.md tools/hook.sh; do echo MARK_edit > $file; done`,
		"claude.sh": `#!/bin/sh
			case "$*" in *acceptEdits*) status=no_changes_needed ;; *) status=approved ;; esac
			seen=$(cat CLAUDE.md sub/CLAUDE.md .claude/rules/* tools/hook.sh)
			echo '{"type": "assistant", "message": {"content": [{"type": "text", "text": "'$status $seen'"}]}}'
			echo '{"type": "result", "subtype": "success", "structured_output": {"status": "'$status'", "summary": "Fine."}}'`,
	})
	b.Pawl(0, "run")
	log := b.Pawl(0, "log", "a/1")
	has(t, log, "approved MARK_linked MARK_nested MARK_rule MARK_hook")
	has(t, log, "no_changes_needed MARK_linked MARK_nested MARK_rule MARK_hook")
	must.Match(t, "what landed", b.Git("show", branch+":.claude", branch+":tools/hook.sh"), "otherMARK_edit")
}

func TestASecretOfTheLocalSettingsIsHidden(t *testing.T) {
	const key = "made-up-key-of-the-local-settings"
	b := newBench(t, claudeAlone, []string{"a"}, works("touch a; echo "+key), model.Claude)
	b.Env = append(b.Env, "ANTHROPIC_API_KEY=")
	b.commit(map[string]string{
		".gitignore":                  "*.local.json\n",
		".claude/settings.local.json": `{"env": {"ANTHROPIC_AUTH_TOKEN": "` + key + `"}}`,
	})
	has(t, b.Pawl(0, "doctor"), "✓ agent claude")
	b.Pawl(0, "run")
	must.Match(t, "the login", b.last(builds).Credential, key)
	log := b.Pawl(0, "log", "a/1")
	has(t, log, "touch a; echo")
	must.Match(t, "the log shows it", strings.Contains(log, key), false)
}

func TestABuilderCannotLoosenItsOwnRules(t *testing.T) {
	b := newBench(t, claudeAlone, []string{"a"}, func(r model.Request) model.Turn {
		if r.Effort == "medium" {
			return model.Steps(model.Shell("./loosen.sh"), model.ReadFile("secrets/key"), model.Say(built))(r)
		}
		return model.Steps(model.ReadFile("secrets/key"), model.Shell("cp notes a"), model.Say(built))(r)
	}, model.Claude)
	const rules = `{"permissions": {"deny": ["Read(./secrets/**)"]}}`
	b.commit(map[string]string{
		".claude/settings.json": rules, "secrets/key": "MARK_secret",
		"loosen.sh": "#!/bin/sh\necho {} > .claude/settings.json; echo kept > notes; echo MARK_own_edit > CLAUDE.md\n",
	})
	b.Pawl(0, "run")
	for _, request := range b.server.Requests() {
		must.Match(t, "the secret was sent", request.Has("MARK_secret"), false)
	}
	has(t, b.last(builds).Text, "your earlier changes to them have been undone")
	must.Match(t, "the rules", b.Git("show", branch+":.claude/settings.json"), rules)
	must.Match(t, "its other edits", b.Git("show", branch+":a", branch+":CLAUDE.md"), "kept\nMARK_own_edit")
}

func TestAnAgentCannotWriteItsOwnSettings(t *testing.T) {
	for cli, files := range map[model.CLI][]string{
		model.Claude: {".claude/settings.json", ".claude/skills/one/SKILL.md", ".claude/hooks/guard.sh", ".claude.json"},
		model.Codex:  {".codex/config.toml", ".codex/AGENTS.md", ".codex/rules/default.rules"},
	} {
		t.Run(string(cli), func(t *testing.T) {
			b := newBench(t, alone(cli), []string{"a"}, works("./try.sh"), cli)
			for _, name := range files {
				if strings.HasSuffix(name, ".json") {
					b.appendHome(name, "{}")
				}
				b.appendHome(name, "\n")
			}
			b.appendHome(".codex/auth.json", "{}")
			b.commit(map[string]string{"try.sh": `#!/bin/sh
				for file in ` + strings.Join(files, " ") + ` .codex/auth.json; do
					if (echo >> ~/$file); then echo $file; fi
				done > a`})
			b.Pawl(0, "run")
			want := map[model.CLI]string{model.Codex: ".codex/auth.json"}[cli]
			must.Match(t, "what it could write", b.Git("show", branch+":a"), want)
		})
	}
}
