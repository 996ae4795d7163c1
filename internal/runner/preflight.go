package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"pawl/internal/doctor"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/step"
	"pawl/internal/view"
	"pawl/internal/workspace"
)

// preflight proves what a run needs, making no model call. It notes in policy whether a rehearsal must prove the rest.
func (s *Session) preflight(ctx context.Context, policy *event.Policy, p *plan.Plan) error {
	probes := []func() (struct{}, error){}
	for _, probe := range []func() error{
		func() error { _, err := git.CheckVersion(ctx); return err },
		func() error { return doctor.ProbeCommit(ctx, s.Repo, s.at.Rev) },
		func() error { return s.probeSandbox(ctx) },
		func() error { return s.probeAgents(policy, p) },
	} {
		probes = append(probes, inBackground(func() (struct{}, error) { return struct{}{}, probe() }))
	}
	var errs []error
	for _, wait := range probes {
		_, err := wait()
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil && ctx.Err() == nil {
		if full := step.BlameDisk(err, s.Repo.Dir, s.Settings.Workspaces); step.Classify(full).Code == event.CodeDiskFull {
			return full
		}
		return project.Refuse("%v", err)
	} else if err := ctx.Err(); err != nil {
		return err
	}
	rehearse, err := s.needsRehearsal(ctx, policy)
	if err != nil {
		return err
	}
	policy.Rehearse = rehearse
	return s.joinFleet(ctx, loader.AgentsInUse(policy, p))
}

func (s *Session) probeSandbox(ctx context.Context) error {
	if !s.Settings.Sandbox.Enabled {
		return nil
	}
	return doctor.ProbeSandbox(ctx, s.supervisor, s.Settings)
}

func (s *Session) probeAgents(policy *event.Policy, p *plan.Plan) error {
	probe := doctor.ProbeAgent
	if s.onFleet() {
		// The workers look for the programs.
		probe = doctor.ProbeSpec
	}
	var errs []error
	for _, name := range loader.AgentsInUse(policy, p) {
		if err := probe(s.Settings.AgentSpec(name, s.Repo.Root), policy); err != nil {
			errs = append(errs, fmt.Errorf("agent %s: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

// announce gives the first lines of a run.
func (s *Session) announce(o *opening, loaded *loader.Loaded) {
	state := s.State
	for _, warning := range loaded.Warnings {
		s.notice(warning.String())
	}
	if state.Finished() || o.ExtrasOnly {
		return
	}
	s.notice(fmt.Sprintf("Run %s: %s of %s to do, %s at a time, landing on %s.",
		state.Run.Run, view.Count(s.openSelected(), "task"), loaded.Path, view.Count(s.Settings.Jobs, "agent"), state.Run.Branch))
	if len(loaded.Detected) > 0 {
		s.notice("Tasks without a check of their own get: " + strings.Join(loaded.Detected, "; "))
	}
	s.announceBounds(o, &state.Opened.Policy, loaded.Plan)
	for _, pause := range state.Resting(time.Now()) {
		until := pause.Until.Local().Format(time.DateTime)
		s.notice(fmt.Sprintf("%s rests until %s: %s", pause.Who(), until, pause.Why.Message))
	}
}

// announceBounds says what agents will not see, and what they can reach.
func (s *Session) announceBounds(o *opening, policy *event.Policy, p *plan.Plan) {
	dirty, _ := o.dirty()
	dirty = workspace.WithoutDependencies(s.Repo.Root, dirty)
	dirty = slices.DeleteFunc(dirty, s.IsSettings)
	if len(dirty) > 0 {
		s.notice("Agents will not see your uncommitted changes: " + view.List(dirty, 3))
	}
	if fleet := s.Settings.Fleet; s.remote != nil {
		s.notice(fmt.Sprintf("Workers of the queue %s at %s run the agents, with their own logins. Code is pushed under refs/pawl-fleet/, and deleted afterwards.", fleet.TaskQueue, fleet.Address))
		return
	}
	if !s.Settings.Sandbox.Enabled {
		s.notice("The sandbox is off: agents and checks can write wherever you can.")
	}
	s.announceSecrets(policy, p)
}

func (s *Session) openSelected() (n int) {
	for _, t := range s.State.Tasks {
		if !t.Over() && s.State.Selected(t) && !t.Kind().Optional && t.Origin() != event.FromPlanning {
			n++
		}
	}
	return n
}

func (s *Session) announceSecrets(policy *event.Policy, p *plan.Plan) {
	withheld := slices.Clone(s.Performer.Withheld)
	for _, name := range loader.AgentsInUse(policy, p) {
		needs, err := s.Performer.Needs(name)
		if err != nil {
			continue
		}
		withheld = slices.DeleteFunc(withheld, func(variable string) bool { return slices.Contains(needs.LoginEnv, variable) })
		if needs.BilledKey != "" && os.Getenv(needs.BilledKey) != "" {
			s.notice(fmt.Sprintf("%s is set, so the calls of %s are billed to that API key.", needs.BilledKey, name))
		}
	}
	if len(withheld) > 0 {
		s.notice("Withheld from agents and checks (env.pass lets one through): " + view.List(withheld, 12))
	}
}
