package claude

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/proc"
)

// command gives every flag on a resume too, since the CLI forgets most of them.
func (c cli) command(call agent.Call, prompt string, session ...string) proc.Command {
	if strings.HasPrefix(strings.TrimSpace(prompt), "/") {
		prompt = "The request:\n\n" + prompt // or it would run as a slash command
	}
	return proc.Command{
		Args: slices.Concat(
			c.spec.Command,
			[]string{"-p", "--output-format", "stream-json", "--verbose"},
			session, roleFlags(call), repositoryFlags(call), rungFlags(call),
			c.spec.Args,
		),
		Env:   slices.Concat(c.variables(call), c.spec.Env),
		Unset: []string{"CLAUDE_CODE_EFFORT_LEVEL"}, // it would override --effort
		Stdin: strings.NewReader(prompt),
	}
}

func roleFlags(call agent.Call) []string {
	const reading, editing = "Read,Grep,Glob", "Read,Grep,Glob,Edit,Write"
	if call.Role == event.Builder {
		return []string{"--permission-mode", "acceptEdits", "--tools", editing + ",Bash", "--allowedTools", "Bash"}
	}
	mode, tools := "acceptEdits", editing
	if call.ReadOnly() {
		mode, tools = "dontAsk", reading
	}
	return []string{"--permission-mode", mode, "--tools", tools, "--json-schema", string(agent.ReplySchema(call.Role, agent.Lenient))}
}

// repositoryFlags keep out the repository's hooks, settings and MCP servers.
// That also drops its CLAUDE.md, which --add-dir brings back with its imports
// and rules. AGENTS.md has no such way in.
func repositoryFlags(call agent.Call) []string {
	flags := []string{"--setting-sources", "user", "--strict-mcp-config", "--add-dir", call.Dir}
	if call.Temp != "" {
		flags = append(flags, "--add-dir", call.Temp)
	}
	if name := call.Instructions("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"); name == "AGENTS.md" {
		flags = append(flags, "--append-system-prompt-file", filepath.Join(call.Dir, name))
	}
	return flags
}

func rungFlags(call agent.Call) (flags []string) {
	if call.Rung.Model != "" {
		flags = append(flags, "--model="+call.Rung.Model)
	}
	if effort := agent.Effort(call.Rung.Thinking, "max"); effort != "" {
		flags = append(flags, "--effort", effort)
	}
	if call.BudgetUSD > 0 {
		flags = append(flags, "--max-budget-usd", strconv.FormatFloat(call.BudgetUSD, 'f', -1, 64))
	}
	return flags
}

func (c cli) variables(call agent.Call) []string {
	env := []string{
		"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1",
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",      // @/path in a task would send that file
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // they keep the CLI alive after its result
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",      // a workspace serves one task after another
	}
	if call.Temp != "" {
		env = append(env, "CLAUDE_CODE_TMPDIR="+call.Temp)
	}
	if c.spec.Getenv("CLAUDE_CODE_MAX_RETRIES") == "" {
		env = append(env, "CLAUDE_CODE_MAX_RETRIES=2") // the default spends three minutes on a bad key
	}
	// Older models ignore --effort and take a number of tokens.
	tokens := map[plan.Thinking]string{plan.ThinkNone: "0", plan.ThinkNormal: "4000", plan.ThinkExtended: "10000", plan.ThinkUltra: "31999"}
	if limit, ok := tokens[call.Rung.Thinking]; ok {
		env = append(env, "MAX_THINKING_TOKENS="+limit)
	}
	return env
}
