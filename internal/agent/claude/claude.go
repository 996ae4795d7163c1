// Package claude drives Claude Code in print mode, one process for each call.
package claude

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"pawl/internal/agent"
)

type cli struct{ spec agent.Spec }

// New returns the agent that runs spec.Command as Claude Code.
func New(spec agent.Spec) agent.Agent { return cli{spec} }

// Close implements agent.Agent.
func (cli) Close() error { return nil }

// Call implements agent.Agent.
func (c cli) Call(ctx context.Context, call agent.Call) agent.Outcome {
	if uuid.Validate(call.Resume.Session) == nil {
		s := &stream{call: call, conversation: call.Resume}
		ended := agent.Run(ctx, call, c.command(call, call.ResumePrompt(), "--resume", call.Resume.Session), s.line)
		if s.began || !ended.Quit() || ended.Exit.OK() {
			return s.outcome(ended)
		}
		call.Tell(agent.Noted, "the earlier conversation cannot be resumed; starting a new one")
	}
	s := &stream{call: call, conversation: agent.Checkpoint{Session: uuid.NewString()}}
	call.Save(s.conversation)
	return s.outcome(agent.Run(ctx, call, c.command(call, call.Prompt, "--session-id", s.conversation.Session), s.line))
}

// Needs implements agent.Agent.
func (c cli) Needs() agent.Needs {
	needs := agent.Needs{
		StateDirs:   []string{c.spec.StatePath("CLAUDE_CONFIG_DIR", ".claude")},
		LoginEnv:    []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
		BilledKey:   "ANTHROPIC_API_KEY",
		ReportsCost: true,
	}
	if c.spec.Getenv("CLAUDE_CONFIG_DIR") == "" {
		needs.StateFiles = []string{filepath.Join(c.spec.Getenv("HOME"), ".claude.json")}
	}
	// Cloud credentials open far more than a model, so they pass only when in use.
	if c.switchedOn("CLAUDE_CODE_USE_BEDROCK") {
		needs.LoginEnv = append(needs.LoginEnv, "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
			"AWS_BEARER_TOKEN_BEDROCK", "AWS_CONTAINER_AUTHORIZATION_TOKEN")
	}
	if c.switchedOn("CLAUDE_CODE_USE_VERTEX") {
		needs.LoginEnv = append(needs.LoginEnv, "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_AUTH_ACCESS_TOKEN")
	}
	if c.switchedOn("CLAUDE_CODE_USE_FOUNDRY") {
		needs.LoginEnv = append(needs.LoginEnv, "ANTHROPIC_FOUNDRY_API_KEY", "AZURE_CLIENT_SECRET")
	}
	return needs
}

func (c cli) switchedOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(c.spec.Getenv(variable)))
}
