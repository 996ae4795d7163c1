package session

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"time"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/step"
)

// Preview is what `pawl run` would start from, going by the working tree. Making one changes no file or ref.
type Preview struct {
	*core.State
	Plan     *Loaded
	Settings *config.Config
}

// Preview reads the plan and lays the ongoing run, if there is one, over it.
func (p *Project) Preview(ctx context.Context, request Request) (*Preview, error) {
	p = p.OfPlan(request.Plan)
	found, err := p.Validate(request.Plan, request.Tag)
	if err != nil {
		return nil, err
	} else if found.Config == nil {
		return nil, found.Problems
	}
	path, _ := p.choosePlan(request.Plan, found.Config)
	if found.Plan != nil {
		path = found.Plan.Path
	}
	request.Tag = p.chooseTag(path, request.Tag)
	state, err := p.ongoing(ctx, path, request, found.Config)
	if err != nil {
		return nil, err
	}
	view := &Preview{State: state, Plan: found.Plan}
	planned := slices.DeleteFunc(slices.Clone(state.Tasks), func(t *core.Task) bool { return t.Origin() != event.FromIntake })
	if _, missing := fs.Stat(p.Checkout(), path); found.Problems.HasErrors() && (missing == nil || len(planned) == 0) {
		return nil, found.Problems
	}
	if len(planned) > 0 {
		if view.Plan, err = p.loadWithPlanned(ctx, &state.Run, planned, found.Config); err != nil {
			return nil, err
		}
	}
	if state.Run.Run != "" {
		carryOver(view.Plan.Plan, state, false)
	} else if err := p.recall(ctx, view.Plan.Plan, found.Config); err != nil {
		return nil, err
	}
	if view.Settings, err = withFlags(found.Config, request.Flags); err != nil {
		return nil, err
	}
	opened := &event.RunOpened{Flags: request.Flags}
	if opened.Only, err = request.Selection.in(view.Plan.Plan); err != nil {
		return nil, err
	}
	if opened.Policy, err = PolicyOf(view.Settings, view.Plan, p.Checkout(), request.Flags); err != nil {
		return nil, err
	}
	state.Apply(event.Event{Fact: view.Plan.Fact(view.Settings)})
	state.Apply(event.Event{Fact: opened})
	return view, nil
}

// loadWithPlanned reads the committed plan with what `pawl plan` added, which the checkout lacks.
func (p *Project) loadWithPlanned(ctx context.Context, run *event.RunStarted, planned []*core.Task, cfg *config.Config) (*Loaded, error) {
	at, err := p.head(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := p.withWork(ctx, at.rev.Tree, planned)
	if err != nil {
		return nil, err
	}
	return LoadPlan(p.Repo.FS(ctx, tree), run.Plan, run.Tag, cfg)
}

// ongoing gives the state of the run that the request would continue, or of one not yet started.
func (p *Project) ongoing(ctx context.Context, path string, request Request, cfg *config.Config) (*core.State, error) {
	fresh := core.New()
	fresh.Run.Plan, fresh.Run.Branch = path, cmp.Or(request.Branch, gitid.Branch(defaultBranch(path, request.Tag)))
	if runs, err := p.Store.Runs(); err != nil || len(runs) == 0 {
		return fresh, err
	}
	at, err := p.head(ctx)
	if err != nil {
		return nil, err
	}
	run, err := p.latestRun(func(r *event.RunStarted) bool {
		return r.From == at.branch && cmp.Or(request.Branch, r.Branch) == r.Branch && p.isRunOf(ctx, r, path, request.Tag, at)
	})
	if err != nil {
		return nil, err
	} else if run == nil {
		return p.seriesOr(fresh)
	}
	state, _, err := engine.Replay(*run)
	if err != nil {
		return nil, err
	}
	if fate, err := p.fateOf(ctx, state, at, cfg); err != nil {
		return nil, err
	} else if fate != ongoing {
		return p.seriesOr(fresh)
	}
	return state, nil
}

// Prompt gives what a role would be sent for a task now.
func (p *Project) Prompt(ctx context.Context, preview *Preview, id plan.TaskID, role event.Role) (string, error) {
	t, err := preview.Find(id)
	if err != nil {
		return "", Refuse("%v", err)
	}
	kind, known := map[event.Role]event.StepKind{event.Builder: event.StepBuild, event.Reviewer: event.StepReview, event.SpecMaintainer: event.StepUpkeep}[role]
	if !known {
		return "", Refuse("--role: %q is not builder, reviewer or spec_maintainer", role)
	} else if role != event.Builder && t.Work.IsZero() {
		return "", Refuse("%s has no work yet for a %s to see", id, role)
	}
	prompts, problems := p.prompts(preview.Settings)
	if problems != nil {
		return "", problems
	}
	call := &event.Call{Role: role, Rung: preview.StartingRung(t), Attempt: max(t.Attempt, 1), Round: max(t.Round, 1)}
	job := preview.Job(event.Step{Kind: kind, Task: id, Call: call}, preview.Plan.Find, time.Now())
	secrets, err := p.secrets(ctx, preview.Run.Base)
	if err != nil {
		return "", err
	}
	performer := step.Performer{Secrets: secrets, Options: step.Options{Repo: p.Repo, Config: preview.Settings, Prompts: prompts}}
	return performer.Prompt(ctx, step.Job{Job: job, Plan: preview.Plan.Plan})
}
