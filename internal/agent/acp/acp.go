// Package acp drives any agent that speaks the Agent Client Protocol over
// stdio, such as Gemini CLI and OpenCode, with one process for each call.
package acp

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"pawl/internal/agent"
	"pawl/internal/proc"
)

// handOver is how long the connection stays open after the process has ended.
// Given a last response and a hang-up at once, it may drop the response.
const handOver = 500 * time.Millisecond

type client struct {
	spec    agent.Spec
	product product
}

// New returns the agent that runs spec.Command, which must start an ACP server.
func New(spec agent.Spec) agent.Agent { return client{spec, describe(spec)} }

// Needs implements agent.Agent.
func (c client) Needs() agent.Needs { return c.product.needs }

// Close implements agent.Agent.
func (client) Close() error { return nil }

// Call implements agent.Agent.
func (c client) Call(ctx context.Context, call agent.Call) agent.Outcome {
	stdin, toAgent := io.Pipe()
	fromAgent, messages := io.Pipe()
	seen := &transcript{
		call: call, forward: messages, ownSettings: c.product.ownSettings, kinds: map[sdk.ToolCallId]sdk.ToolKind{},
	}
	conn := sdk.NewConnection(seen.serve, toAgent, fromAgent)
	conn.SetLogger(slog.New(slog.DiscardHandler))

	running, stop := context.WithCancel(ctx)
	defer stop()
	ending, talked := make(chan agent.Ended, 1), make(chan struct{})
	go func() {
		ending <- agent.Run(running, call, c.command(call, stdin), seen.line)
		_ = stdin.Close()
		select {
		case <-talked:
		case <-time.After(handOver):
		}
		_ = messages.Close() // fails whatever the connection still waits for
	}()

	talk := conversation{call: call, conn: conn, seen: seen, readsInstructions: c.product.readsInstructions}
	response, err := talk.run(ctx)
	close(talked)
	_ = toAgent.Close() // an ACP agent exits at the end of its input
	select {
	case <-conn.Done():
	case <-time.After(agent.Linger):
		stop()
	}
	outcome := talk.outcome(response, err, <-ending)
	if ctx.Err() != nil {
		outcome.Fault, outcome.Reply = agent.Cancelled(), agent.NoVerdict("")
	}
	return outcome
}

func (c client) command(call agent.Call, stdin io.Reader) proc.Command {
	cmd := proc.Command{Args: slices.Concat(c.spec.Command, c.spec.Args), Env: c.spec.Env, Stdin: stdin}
	if call.ReadOnly() {
		cmd.Env = slices.Concat(cmd.Env, c.product.readOnlyEnv)
	}
	return cmd
}
