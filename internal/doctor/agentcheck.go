package doctor

import (
	"context"
	"errors"
	"slices"

	"pawl/internal/agent/conformance"
	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/step"
	"pawl/internal/workspace"
)

// CheckAgent tests an agent in an empty workspace, confined as it is in a run.
// Without roles it tests those that the agent has, or all if it has none.
func CheckAgent(
	ctx context.Context, p *project.Project, name plan.AgentName, roles []event.Role, flags event.Flags,
) (results []conformance.Result, err error) {
	cfg, err := p.Config()
	if err == nil {
		cfg, err = project.WithFlags(cfg, flags)
	}
	if err != nil {
		return nil, err
	}
	if _, known := cfg.Agents[name]; !known {
		return nil, project.Refuse("%q is not an agent; %s", name, config.Hint(name, cfg.AgentNames()))
	}
	if roles, err = rolesToCheck(cfg, name, roles); err != nil {
		return nil, err
	}
	if fault := kinds.Locate(cfg.AgentSpec(name, p.Repo.Root)); fault != nil {
		return nil, project.Refuse("agent %s: %s; %s", name, fault.Message, fault.Fix)
	}
	cfg.Setup, cfg.Copy = "", nil
	err = p.WithPerformer(cfg, func(performer *step.Performer) error {
		if cfg.Sandbox.Enabled {
			if err := ProbeSandbox(ctx, performer.Supervisor, cfg); err != nil {
				return project.Refuse("%v", err)
			}
		}
		results, err = checkAgent(ctx, performer, name, roles)
		return err
	})
	return results, err
}

func rolesToCheck(cfg *config.Config, name plan.AgentName, asked []event.Role) ([]event.Role, error) {
	all := []event.Role{event.Builder, event.Reviewer, event.SpecMaintainer, event.Planner}
	for _, role := range asked {
		if !slices.Contains(all, role) {
			return nil, project.Refuse("--role: %q is not a role; %s", role, config.Hint(role, all))
		}
	}
	if len(asked) > 0 {
		return asked, nil
	}
	own := slices.DeleteFunc(slices.Clone(all), func(role event.Role) bool { return cfg.AgentFor(role) != name })
	if len(own) > 0 {
		return own, nil
	}
	return all, nil
}

func checkAgent(
	ctx context.Context, performer *step.Performer, name plan.AgentName, roles []event.Role,
) (_ []conformance.Result, err error) {
	ws, empty, err := emptyWorkspace(ctx, performer)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, ws.Discard()) }()
	// Every role may write here, so that the test catches one that writes although it should not.
	callee, call, err := performer.Place(name, ws, false)
	if err != nil {
		return nil, err
	}
	// A kept process must end before its workspace is removed.
	defer func() { _ = callee.Close() }()
	ladder := performer.Config.LadderFor(name)
	call.Rung, call.Tree, call.Timeout = plan.Rung{Agent: name}, empty, performer.Config.Timeouts.Review
	if i := slices.IndexFunc(ladder, func(rung plan.Rung) bool { return rung.Agent == name }); i >= 0 {
		call.Rung = ladder[i]
	}
	results := conformance.Check(ctx, callee, roles, call)
	for i := range results {
		results[i].Detail = performer.Redactor.String(results[i].Detail)
	}
	return results, ctx.Err()
}

func emptyWorkspace(ctx context.Context, performer *step.Performer) (*workspace.Workspace, gitid.Tree, error) {
	tree, err := performer.Repo.Put(ctx, "", nil)
	if err != nil {
		return nil, "", err
	}
	at, err := performer.Repo.Commit(tree, "Start")
	if err != nil {
		return nil, "", err
	}
	ws, err := performer.Pool.Acquire(ctx, at)
	return ws, tree, err
}
