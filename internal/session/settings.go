package session

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/prompt"
	"pawl/internal/spec"
	"pawl/internal/suggest"
)

const defaultSpec = "SPEC.md"

// withFlags gives the settings with the command line laid over them.
func withFlags(file *config.Config, flags event.Flags) (*config.Config, error) {
	cfg := *file
	if flags.Agent != "" {
		if err := cfg.UseAgent(flags.Agent); err != nil {
			return nil, Refuse("--agent: %v", err)
		}
	}
	cfg.Jobs, cfg.Budget.RunUSD = cmp.Or(flags.Jobs, cfg.Jobs), cmp.Or(flags.BudgetUSD, cfg.Budget.RunUSD)
	if flags.NoReview {
		cfg.Roles.Reviewer = ""
	}
	if flags.Local {
		cfg.Fleet.Address = ""
	}
	if flags.NoSandbox {
		cfg.Sandbox.Enabled = false
	}
	return &cfg, nil
}

// keptFlags gives the flags of a resumed run: those given now, and else those it had.
func keptFlags(now, before event.Flags) event.Flags {
	return event.Flags{
		Jobs: cmp.Or(now.Jobs, before.Jobs), Agent: cmp.Or(now.Agent, before.Agent), BudgetUSD: cmp.Or(now.BudgetUSD, before.BudgetUSD),
		NoReview: now.NoReview || before.NoReview, NoSandbox: now.NoSandbox || before.NoSandbox, Yes: now.Yes || before.Yes,
		Pull: cmp.Or(now.Pull, before.Pull), Merge: now.Merge || before.Merge,
		Local: now.Local || before.Local,
	}
}

// PolicyOf gives what the core needs of the settings, for a plan in the tree fsys.
func PolicyOf(cfg *config.Config, loaded *Loaded, fsys fs.FS, flags event.Flags) (event.Policy, error) {
	policy := event.Policy{
		Jobs: cfg.Jobs, CheckJobs: cfg.Checks.Jobs, Pipeline: cfg.Pipeline, Rounds: cfg.Review.Rounds,
		Builder: cfg.Roles.Builder, Reviewer: cfg.Roles.Reviewer, Agents: map[plan.AgentName]event.AgentPolicy{},
		TaskChecks: cfg.Checks.Task, FinalChecks: cfg.Checks.Final, Suite: cfg.Suite(fsys),
		RunBudgetUSD: cfg.Budget.RunUSD, TaskBudgetUSD: cfg.Budget.TaskUSD, RecordFailures: loaded.Traits.RecordsFailures,
		Quota: cfg.Budget.Quota,
	}
	if cfg.Fleet.Address != "" && cfg.Checks.ByCores {
		// This machine's cores bound only the gate; a fleet has room for a check wherever it has for an agent.
		policy.CheckJobs += cfg.Jobs
	}
	for _, name := range cfg.AgentNames() {
		policy.Agents[name] = event.AgentPolicy{Ladder: cfg.LadderFor(name), Fallback: cfg.Agents[name].Fallback}
	}
	if !flags.Yes {
		policy.Baseline = slices.Concat(cfg.Checks.Task, loaded.Detected)
	}
	var problems plan.Problems
	if policy.Spec, problems = specPath(fsys, cfg); problems != nil {
		return policy, problems
	} else if policy.Spec != "" {
		policy.SpecMaintainer = cfg.Roles.SpecMaintainer
	}
	return policy, nil
}

// specPath gives the spec that pawl keeps current, or "" if the project has none.
func specPath(fsys fs.FS, cfg *config.Config) (string, plan.Problems) {
	name := path.Clean(cmp.Or(cfg.Spec, path.Join(cfg.Folder, defaultSpec)))
	content, err := fs.ReadFile(fsys, name)
	switch {
	case cfg.Spec != "" && err != nil:
		return "", plan.Problems{plan.Errorf(config.FileName, 0, "spec", "%s is not a committed file; commit it, or remove the key", name)}
	case cfg.Spec != "" || err == nil && spec.HasUpkeepSections(content):
		return name, nil
	}
	return "", nil
}

// promptOverrides reads the project's own templates from the checkout.
func (p *Project) promptOverrides(cfg *config.Config) (prompt.Overrides, plan.Problems) {
	overrides := prompt.Overrides{}
	for _, name := range prompt.Names {
		text, err := config.ReadFile(filepath.Join(config.Resolve(cfg.SettingsDir(p.Repo.Root), cfg.Prompts), string(name)))
		if err != nil {
			return nil, plan.Problems{plan.Errorf(path.Join(cfg.Prompts, string(name)), 0, "", "%v", err)}
		} else if len(text) > 0 {
			overrides[name] = string(text)
		}
	}
	return overrides, nil
}

func (p *Project) prompts(cfg *config.Config) (*prompt.Set, plan.Problems) {
	overrides, problems := p.promptOverrides(cfg)
	if problems != nil {
		return nil, problems
	}
	set, err := prompt.New(overrides)
	if err != nil {
		return nil, plan.Problems{plan.Errorf(cfg.Prompts, 0, "", "%v; mend the template, or remove it to get the built-in one", err)}
	}
	return set, nil
}

// Selection is the part of a plan that a command is about; the zero value is all of it.
type Selection struct {
	Units []string
	Tasks []plan.TaskID
}

// in gives the selected tasks, or nil for all.
func (s Selection) in(p *plan.Plan) ([]plan.TaskID, error) {
	if len(s.Units)+len(s.Tasks) == 0 {
		return nil, nil
	}
	var ids, only []plan.TaskID
	var groups []string
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if ids, groups = append(ids, t.ID), append(groups, t.Group); slices.Contains(s.Units, t.Group) || slices.Contains(s.Tasks, t.ID) {
			only = append(only, t.ID)
		}
	}
	return only, errors.Join(unknown("--unit", s.Units, groups, p), unknown("--task", s.Tasks, ids, p))
}

func unknown[S ~string](flag string, asked, known []S, p *plan.Plan) error {
	for _, name := range asked {
		if slices.Contains(known, name) {
			continue
		}
		if near, ok := suggest.Closest(name, known); ok {
			return Refuse("%s: %s has no %q; did you mean %s?", flag, p.Path, name, near)
		}
		return Refuse("%s: %s has no %q; `pawl status` lists what it has", flag, p.Path, name)
	}
	return nil
}
