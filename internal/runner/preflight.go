package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"pawl/internal/doctor"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/step"
)

// preflight checks what a run needs, and joins its fleet. It notes in policy whether a rehearsal must check the rest.
func (s *Session) preflight(ctx context.Context, policy *event.Policy, p *plan.Plan) (err error) {
	if err := s.Probe(ctx, policy, p); err != nil {
		return err
	}
	if policy.Rehearse, err = s.NeedsRehearsal(ctx, policy); err != nil {
		return err
	}
	return s.joinFleet(ctx, loader.AgentsInUse(policy, p))
}

// Probe checks git, committing, the sandbox and the agents, all at once and with no model call.
func (o *Opening) Probe(ctx context.Context, policy *event.Policy, p *plan.Plan) error {
	var versionErr, commitErr, sandboxErr, agentErr error
	var probes sync.WaitGroup
	probes.Go(func() { _, versionErr = git.CheckVersion(ctx) })
	probes.Go(func() { commitErr = doctor.ProbeCommit(ctx, o.Repo, o.At.Rev) })
	probes.Go(func() { agentErr = o.ProbeAgents(policy, p) })
	if o.Settings.Sandbox.Enabled {
		probes.Go(func() { sandboxErr = doctor.ProbeSandbox(ctx, o.supervisor, o.Settings) })
	}
	probes.Wait()
	err := errors.Join(versionErr, commitErr, sandboxErr, agentErr)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if full := step.BlameDisk(err, o.Repo.Dir, o.Settings.Workspaces); step.Classify(full).Code == event.CodeDiskFull {
		return full
	}
	return project.Refuse("%v", err)
}

// ProbeAgents checks every agent that the policy could call for a plan.
func (o *Opening) ProbeAgents(policy *event.Policy, p *plan.Plan) error {
	probe := doctor.ProbeAgent
	if o.onFleet() {
		// The workers look for the programs.
		probe = doctor.ProbeSpec
	}
	var errs []error
	for _, name := range loader.AgentsInUse(policy, p) {
		if err := probe(o.Settings.AgentSpec(name, o.Repo.Root), policy); err != nil {
			errs = append(errs, fmt.Errorf("agent %s: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

// NeedsRehearsal reports whether a run has any check, set-up or hook to try before it spends.
func (o *Opening) NeedsRehearsal(ctx context.Context, policy *event.Policy) (bool, error) {
	if len(policy.TaskChecks)+len(policy.Suite) > 0 {
		return true, nil
	}
	return o.Performer.Pool.NeedsRehearsal(ctx, o.At.Rev.Tree)
}
