package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/proc"
	"pawl/internal/step"
	"pawl/internal/view"
	"pawl/internal/workspace"
)

// unfit is something about the set-up that a person must mend.
type unfit struct {
	problem error
	fix     string
}

func (u *unfit) Error() string { return u.problem.Error() + "; " + u.fix }
func (u *unfit) Unwrap() error { return u.problem }

// preflight proves what a run needs, making no model call. It notes in policy whether a rehearsal must prove the rest.
func (s *Session) preflight(ctx context.Context, policy *event.Policy, p *plan.Plan) error {
	probes := []func() (struct{}, error){}
	for _, probe := range []func() error{
		func() error { _, err := git.CheckVersion(ctx); return err },
		func() error { return probeCommit(ctx, s.Repo, s.at.rev) },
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
		return Refuse("%v", err)
	} else if err := ctx.Err(); err != nil {
		return err
	}
	rehearse, err := s.needsRehearsal(ctx, policy)
	if err != nil {
		return err
	}
	policy.Rehearse = rehearse
	return s.joinFleet(ctx, AgentsInUse(policy, p))
}

func probeCommit(ctx context.Context, repo *git.Repo, at gitid.Rev) error {
	switch err := repo.ProbeCommit(ctx, at); {
	case errors.Is(err, git.ErrNoIdentity):
		return &unfit{git.ErrNoIdentity, "run `git config --global user.name NAME` and `git config --global user.email ADDRESS`"}
	case errors.Is(err, git.ErrSigning):
		return &unfit{err, "make `git commit` sign without a prompt (unlock the key in its agent), or turn commit.gpgsign off"}
	default:
		return err
	}
}

func (s *Session) probeSandbox(ctx context.Context) error {
	if !s.Settings.Sandbox.Enabled {
		return nil
	}
	return ProbeSandbox(ctx, s.supervisor, s.Settings)
}

// ProbeSandbox proves that confinement works on this machine.
func ProbeSandbox(ctx context.Context, supervisor *proc.Supervisor, cfg *config.Config) error {
	if err := os.MkdirAll(cfg.Workspaces, 0o700); err != nil {
		return &unfit{fmt.Errorf("the workspaces' folder cannot be made: %w", err), "set `workspaces` in " + config.FileName}
	}
	if err := supervisor.ProbeSandbox(ctx, cfg.Workspaces); err != nil {
		return &unfit{fmt.Errorf("the sandbox does not work here: %w", err), "--no-sandbox runs without it"}
	}
	return nil
}

func (s *Session) probeAgents(policy *event.Policy, p *plan.Plan) error {
	probe := probeAgent
	if s.onFleet() {
		// The workers look for the programs.
		probe = probeSpec
	}
	var errs []error
	for _, name := range AgentsInUse(policy, p) {
		if err := probe(s.Settings.AgentSpec(name, s.Repo.Root), policy); err != nil {
			errs = append(errs, fmt.Errorf("agent %s: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

func probeAgent(spec agent.Spec, policy *event.Policy) error {
	if fault := kinds.Locate(spec); fault != nil {
		return &unfit{fault, fault.Fix}
	}
	return probeSpec(spec, policy)
}

// probeSpec proves what can be of an agent without its program.
func probeSpec(spec agent.Spec, policy *event.Policy) error {
	made, err := kinds.New(spec)
	if err != nil {
		return &unfit{err, fmt.Sprintf("mend agents.%s in %s", spec.Name, config.FileName)}
	}
	if !made.Needs().ReportsCost && policy.RunBudgetUSD+policy.TaskBudgetUSD > 0 {
		err = &unfit{errors.New("it reports tokens and no cost, so a budget in dollars cannot be enforced"), "remove the budget, or use another agent"}
	}
	return errors.Join(err, made.Close())
}

// AgentsInUse lists every agent that a run could call.
func AgentsInUse(policy *event.Policy, p *plan.Plan) []plan.AgentName {
	var names []plan.AgentName
	use := func(name plan.AgentName) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	use(policy.Builder)
	use(policy.Reviewer)
	use(policy.SpecMaintainer)
	for i := range p.Tasks {
		if !p.Tasks[i].Done {
			use(p.Tasks[i].Start.Agent)
		}
	}
	for i := 0; i < len(names); i++ {
		use(policy.Agents[names[i]].Fallback)
		for _, rung := range policy.Agents[names[i]].Ladder {
			use(rung.Agent)
		}
	}
	return names
}

// announce gives the first lines of a run.
func (s *Session) announce(o *opening, loaded *Loaded) {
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
		if !t.Over() && s.State.Selected(t) && !t.Kind().Optional && t.Origin() != event.FromIntake {
			n++
		}
	}
	return n
}

func (s *Session) announceSecrets(policy *event.Policy, p *plan.Plan) {
	withheld := slices.Clone(s.Performer.Withheld)
	for _, name := range AgentsInUse(policy, p) {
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
