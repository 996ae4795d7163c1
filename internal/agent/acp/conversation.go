package acp

import (
	"context"
	"fmt"
	"io"
	"os"

	sdk "github.com/coder/acp-go-sdk"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// maxInstructionBytes is how much of AGENTS.md goes into a prompt.
const maxInstructionBytes = 256 << 10

// conversation is pawl's side of one call.
type conversation struct {
	call              agent.Call
	conn              *sdk.Connection
	seen              *transcript
	readsInstructions bool

	checkpoint agent.Checkpoint
	model      string
}

// session is what an agent says of a session that it opened or changed.
type session struct {
	SessionID     string
	ConfigOptions []sdk.SessionConfigOption
	// Models is the older way to offer a choice of model, which Gemini CLI uses.
	Models *struct{ CurrentModelID string }
}

// request sends one request. If the agent refuses it, the error is a *event.Fault.
func request[Result, Params any](ctx context.Context, c *conversation, method string, params Params) (Result, error) {
	c.seen.locked(func() { c.seen.responded, c.seen.refusal = false, nil })
	result, err := sdk.SendRequest[Result](c.conn, ctx, method, params)
	c.seen.locked(func() {
		if err != nil && c.seen.refusal != nil {
			err = classify(c.seen.refusal)
		}
	})
	return result, err
}

func (c *conversation) run(ctx context.Context) (sdk.PromptResponse, error) {
	hello, err := request[sdk.InitializeResponse](ctx, c, sdk.AgentMethodInitialize,
		sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return sdk.PromptResponse{}, agent.NewFault(event.CodeProtocol,
			fmt.Sprintf("the agent speaks ACP version %d; pawl speaks %d",
				hello.ProtocolVersion, sdk.ProtocolVersionNumber))
	}
	opened, prompt, err := c.open(ctx, hello.AgentCapabilities.LoadSession)
	if err == nil {
		err = c.selectRung(ctx, opened)
	}
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	c.seen.locked(func() { c.seen.listening = true })
	return request[sdk.PromptResponse](ctx, c, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{
		SessionId: c.id(), Prompt: []sdk.ContentBlock{sdk.TextBlock(c.preface() + prompt)},
	})
}

func (c *conversation) id() sdk.SessionId { return sdk.SessionId(c.checkpoint.Session) }

// open resumes the earlier session if it can, and returns the prompt that suits.
func (c *conversation) open(ctx context.Context, canLoad bool) (opened session, prompt string, err error) {
	if canLoad && c.call.Resume.Session != "" {
		c.checkpoint = c.call.Resume
		opened, err = request[session](ctx, c, sdk.AgentMethodSessionLoad,
			sdk.LoadSessionRequest{SessionId: c.id(), Cwd: c.call.Dir, McpServers: []sdk.McpServer{}})
		if err == nil {
			return opened, c.call.ResumePrompt(), nil
		}
		c.call.Tell(agent.Noted, "the earlier conversation cannot be resumed; starting a new one")
	}
	opened, err = request[session](ctx, c, sdk.AgentMethodSessionNew,
		sdk.NewSessionRequest{Cwd: c.call.Dir, McpServers: []sdk.McpServer{}})
	if err == nil {
		c.checkpoint = agent.Checkpoint{Session: agent.ClipName(opened.SessionID)}
		c.call.Save(c.checkpoint)
	}
	return opened, c.call.Prompt, err
}

// preface holds the repository's instructions. It is never empty, so that no
// prompt begins with a slash and runs as a command.
func (c *conversation) preface() string {
	const heading = "The request:\n\n"
	if c.readsInstructions {
		return heading
	}
	var preface string
	for _, name := range c.call.Instructions("AGENTS.md", "CLAUDE.md") {
		text, err := readStart(c.call.Root(), name)
		if err != nil {
			c.call.Tell(agent.Noted, fmt.Sprintf("cannot read %s: %v", name, err))
			continue
		}
		preface += fmt.Sprintf("The repository's %s:\n\n%s\n\n", name, text)
	}
	return preface + heading
}

func readStart(dir, name string) ([]byte, error) {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxInstructionBytes))
}
