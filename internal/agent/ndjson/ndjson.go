// Package ndjson drives long-lived agents that exchange JSON lines over stdio:
// one process for each role and workspace, kept between calls.
package ndjson

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/ndjson/wire"
	"pawl/internal/event"
	"pawl/internal/proc"
)

type client struct {
	spec agent.Spec
	pool pool

	// closed ends with Close, and stops the calls in progress, which hold inUse for reading.
	closed context.Context
	close  context.CancelFunc
	inUse  sync.RWMutex
}

// New returns the agent that spec.Command starts. No process runs before the first call.
func New(spec agent.Spec) (agent.Agent, error) {
	if len(spec.Command) == 0 {
		return nil, fmt.Errorf("agent %q needs a `command`", spec.Name)
	}
	spec.Heartbeat = cmp.Or(spec.Heartbeat, wire.DefaultHeartbeat)
	c := &client{spec: spec}
	c.closed, c.close = context.WithCancel(context.Background())
	return c, nil
}

// Needs implements agent.Agent. Any event may report a cost.
func (*client) Needs() agent.Needs { return agent.Needs{ReportsCost: true} }

// Close implements agent.Agent.
func (c *client) Close() error {
	c.close()
	c.inUse.Lock()
	defer c.inUse.Unlock()
	c.pool.drain()
	return nil
}

// Call implements agent.Agent.
func (c *client) Call(ctx context.Context, call agent.Call) agent.Outcome {
	c.inUse.RLock()
	defer c.inUse.RUnlock()
	outcome := c.call(ctx, call)
	if outcome.Fault != nil {
		outcome.Fault.Message = fmt.Sprintf("agent %q: %s", c.spec.Name, outcome.Fault.Message)
	}
	return outcome
}

func (c *client) call(ctx context.Context, call agent.Call) agent.Outcome {
	command, err := newCommand(call)
	if err != nil {
		return unsent(err)
	}
	inputs := filepath.Join(call.Temp, command.MessageID)
	defer func() { _ = os.RemoveAll(inputs) }() // Temp is scratch, so a leftover does no harm
	line, err := command.Fit(inputs)
	if err != nil {
		return unsent(err)
	}
	if kept := c.pool.take(call); kept != nil {
		x := newExchange(call, command)
		kept.attach(x)
		outcome := c.converse(ctx, kept, x, line)
		// A kept process that exits without a word may have been on its way out already.
		if !x.exitedUnheard {
			return outcome
		}
	}
	x := newExchange(call, command)
	s, fault := c.start(ctx, x)
	if fault != nil {
		return agent.Outcome{Fault: fault}
	}
	return c.converse(ctx, s, x, line)
}

func unsent(err error) agent.Outcome {
	return agent.Outcome{Fault: agent.NewFault(event.CodeCrashed, "cannot prepare the command: "+err.Error())}
}

func (c *client) start(ctx context.Context, x *exchange) (*session, *event.Fault) {
	if ctx.Err() != nil || c.closed.Err() != nil {
		return nil, agent.Cancelled()
	}
	command := proc.Command{
		Args: slices.Concat(c.spec.Command, c.spec.Args),
		Env: slices.Concat(c.spec.Env, []string{
			"PAWL_ROLE=" + string(x.call.Role),
			wire.HeartbeatEnv + "=" + strconv.FormatFloat(c.spec.Heartbeat.Seconds(), 'f', -1, 64),
		}),
	}
	for i, arg := range command.Args {
		command.Args[i] = strings.ReplaceAll(arg, "{role}", string(x.command.To.Type))
	}
	s, err := start(context.WithoutCancel(ctx), command, x)
	if err != nil {
		return nil, agent.StartFault(command.Args[0], err)
	}
	return s, nil
}

// converse sends one command. Afterwards s is in the pool, or has ended.
func (c *client) converse(ctx context.Context, s *session, x *exchange, line []byte) agent.Outcome {
	s.send(line)
	fault := c.supervise(ctx, s, x, x.over)
	if fault != nil {
		s.stop() // still listening, for what it spent and its last words
	}
	s.attach(nil)
	outcome := agent.Outcome{Fault: fault, Usage: x.usage, MessageIDs: x.messageIDs}
	if fault != nil {
		return outcome
	}
	s.process.Sweep()
	if err := conclude(&outcome, s, x); err != nil {
		outcome.Fault = agent.NewFault(event.CodeProtocol, "it sent "+err.Error())
	}
	if outcome.Fault != nil && outcome.Fault.Class != event.WorkFault && outcome.Fault.Class != event.ProviderFault {
		s.stop() // a new process reads a new login, too
	} else {
		c.pool.keep(s)
	}
	return outcome
}

// conclude fills in what the answer says. An error is a breach of the protocol.
func conclude(outcome *agent.Outcome, s *session, x *exchange) (err error) {
	if x.violation != nil {
		return x.violation
	}
	if x.answer.Name == wire.Failed {
		outcome.Fault, err = faultOf(x.answer.Payload)
		return err
	}
	artifacts, err := verifyAll(s.workspace, x.announced)
	if err != nil {
		return err
	}
	reply, err := replyOf(x.answer, artifacts)
	if err == nil {
		outcome.Reply, outcome.Artifacts = reply, artifacts
	}
	return err
}

// AwaitHeartbeat waits for the process that last answered call to show, between
// commands, that it keeps up its heartbeat. The heartbeat goes to call.Report.
func (c *client) AwaitHeartbeat(ctx context.Context, call agent.Call) error {
	c.inUse.RLock()
	defer c.inUse.RUnlock()
	s := c.pool.take(call)
	if s == nil {
		return errors.New("the process did not stay alive after its answer")
	}
	// One that only announces a change of status must not pass for a periodic one.
	select {
	case <-time.After(c.spec.Heartbeat / 2):
	case <-ctx.Done():
	}
	x := newExchange(call, &wire.Command{})
	s.attach(x)
	fault := c.supervise(ctx, s, x, x.pulsed)
	s.attach(nil)
	if fault != nil {
		s.stop()
		return fault
	}
	c.pool.keep(s)
	return nil
}
