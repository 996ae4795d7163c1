package step

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/proc"
	"pawl/internal/workspace"
)

const (
	loginHelperTimeout  = time.Minute
	maxHelperErrorBytes = 1 << 10
)

// ProbeLogin runs the commands that the agent's login depends on, as a call in
// the workspace would. It gives a fault for one that fails. What they print is not kept.
func (p *Performer) ProbeLogin(
	ctx context.Context, name plan.AgentName, ws *workspace.Workspace,
) (*event.Fault, error) {
	callee, call, err := p.Place(name, ws, true)
	if err != nil {
		return nil, err
	}
	for _, helper := range callee.Needs().LoginHelpers {
		stdout, stderr := proc.NewTail(1), proc.NewTail(maxHelperErrorBytes)
		exit, err := proc.Run(ctx, call.Host, proc.Command{
			Args: []string{"/bin/sh", "-c", helper.Command}, Env: p.Config.AgentSpec(name, p.Repo.Root).Env,
			Stdout: stdout, Stderr: stderr, Timeout: loginHelperTimeout,
		})
		if err != nil {
			return nil, err
		}
		if !exit.OK() || stdout.String() == "" {
			return p.redactFault(helperFault(helper, stderr.String())), nil
		}
	}
	return nil, nil
}

func helperFault(helper agent.LoginHelper, stderr string) *event.Fault {
	message := fmt.Sprintf("its %s gives no key in a workspace. %s", helper.Setting, stderr)
	return &event.Fault{
		Class: event.SetupFault, Code: event.CodeNotLoggedIn, Message: strings.TrimSpace(message),
		Fix: "list the folder that it writes under `sandbox.writable`, or the secret that it reads under `env.pass`",
	}
}
