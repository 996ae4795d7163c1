// Package codex drives `codex exec`, one process for each call.
package codex

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/proc"
)

type cli struct{ spec agent.Spec }

// New returns the agent that runs spec.Command as Codex.
func New(spec agent.Spec) agent.Agent { return cli{spec} }

// Close implements agent.Agent.
func (cli) Close() error { return nil }

// Needs implements agent.Agent. Codex reports tokens and no cost.
func (c cli) Needs() agent.Needs {
	return agent.Needs{
		StateDirs: []string{c.spec.StatePath("CODEX_HOME", ".codex")},
		LoginEnv:  []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
		BilledKey: "CODEX_API_KEY",
	}
}

// Call implements agent.Agent.
func (c cli) Call(ctx context.Context, call agent.Call) agent.Outcome {
	flags := slices.Concat(baseFlags(call), sandboxFlags(call))
	if schema := agent.ReplySchema(call.Role, agent.Strict); schema != nil {
		path, err := writeSchema(call, schema)
		if err != nil {
			return agent.Outcome{Fault: agent.NewFault(event.CodeCrashed, "cannot write the reply's schema: "+err.Error())}
		}
		defer func() { _ = os.Remove(path) }()
		flags = append(flags, "--output-schema", path)
	}
	if uuid.Validate(call.Resume.Session) == nil {
		s := &stream{call: call}
		ended := agent.Run(ctx, call, c.command(flags, call.ResumePrompt(), "resume", call.Resume.Session), s.line)
		if s.conversation.Session != "" || !ended.Quit() {
			return s.outcome(ended)
		}
		call.Tell(agent.Noted, "the earlier conversation cannot be resumed; starting a new one")
	}
	s := &stream{call: call}
	return s.outcome(agent.Run(ctx, call, c.command(flags, call.Prompt), s.line))
}

// writeSchema uses a new name, so that it follows no link that an agent left.
func writeSchema(call agent.Call, schema []byte) (string, error) {
	path := filepath.Join(call.Temp, "reply-"+uuid.NewString()+".json")
	return path, os.WriteFile(path, schema, 0o600)
}

// command puts the flags first, since `resume` takes few and remembers none.
func (c cli) command(flags []string, prompt string, resume ...string) proc.Command {
	return proc.Command{
		Args:  slices.Concat(c.spec.Command, flags, c.spec.Args, resume, []string{"-"}),
		Env:   c.spec.Env,
		Stdin: strings.NewReader(prompt),
	}
}

func baseFlags(call agent.Call) []string {
	flags := []string{
		"exec", "--json", "--cd", call.Dir, "--skip-git-repo-check",
		"--disable", "unbounded_connection_retries",
		"-c", `approval_policy="never"`,
		"-c", `project_doc_fallback_filenames=["CLAUDE.md"]`,
	}
	if call.Rung.Model != "" {
		flags = append(flags, "--model="+call.Rung.Model)
	}
	if effort := agent.Effort(call.Rung.Thinking, "xhigh"); effort != "" {
		flags = append(flags, "-c", fmt.Sprintf("model_reasoning_effort=%q", effort))
	}
	return flags
}

func sandboxFlags(call agent.Call) []string {
	switch {
	case call.Confined: // inside pawl's sandbox, Codex's own silently drops every command
		return []string{"--sandbox", "danger-full-access"}
	case call.ReadOnly():
		return []string{"--sandbox", "read-only"}
	}
	// Without network access a test cannot even listen on loopback.
	return []string{"--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=true"}
}
