package runner

import (
	"cmp"
	"context"

	"pawl/internal/config"
	"pawl/internal/core/dialog"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/source/units"
)

// snapshot gives what the new tasks will be built on: the run's tip with all
// that is on its way there. A live run takes no new commits of the user's.
func (pl *Planning) snapshot(ctx context.Context) (gitid.Rev, error) {
	s, tip := pl.session, pl.State.Tip
	if len(pl.State.Tasks) == 0 {
		return s.at.Rev, nil
	}
	defer s.Repo.HoldOffGC(ctx)()
	tree := tip.Tree
	if seen, err := s.Repo.IsAncestor(ctx, s.at.Rev.Commit, tip.Commit); err != nil {
		return tip, err
	} else if !seen && s.Store.Live(pl.State.Run.Branch) {
		s.notice("The live run, and so the planner, does not have your latest commits.")
	} else if !seen {
		update, err := s.bringIn(ctx, pl.State, s.at.Rev, event.SourceStart)
		if tree = update.tree; err != nil {
			return tip, err
		}
	}
	tree, err := s.WithWork(ctx, tree, pl.State.Arriving(event.FromPlanning))
	if err != nil || tree == tip.Tree {
		return tip, err
	}
	rev, err := s.Repo.Commit(tree, "What the planner reads", tip.Commit)
	if err != nil {
		return rev, err
	}
	return rev, s.Keep(ctx, pl.State, rev.Commit)
}

// prepare reads the plan so far, and proves all that can be without a model call.
func (pl *Planning) prepare(ctx context.Context, o *opening, opened *event.PlanningOpened, thenRun bool) (err error) {
	s := pl.session
	// The planner talks with a person, on this machine.
	here := opened.Flags
	here.Local = true
	if err := s.equip(pl.run, here); err != nil {
		return err
	}
	opened.Instruction, opened.Flags.Yes = s.Performer.Redactor.String(opened.Instruction), false
	pl.Flags = opened.Flags
	if s.Settings.Roles.Planner == "" {
		return project.Refuse("roles.planner is `none` in %s; name an agent there to plan with", config.FileName)
	}
	fsys := s.Repo.FS(ctx, opened.At.Tree)
	loaded := &loader.Loaded{Plan: units.Empty(o.path)}
	if opened.Widen || units.AnyIn(fsys, o.path) {
		loaded, err = pl.load(ctx, opened.At.Tree)
	}
	if err := cmp.Or(s.checkCommitted(o, loaded), err); err != nil {
		return err
	}
	pl.ground = dialog.Context{Files: s.Files(fsys), Plan: loaded.Plan, Checks: s.Settings.Checks.Task}
	if len(pl.ground.Checks) == 0 {
		pl.ground.Checks = config.DetectChecks(s.Files(fsys))
	}
	if open := len(pl.planned()); opened.Widen && (open < 2 || open > maxWidened) {
		return project.Refuse("--widen takes a plan with 2 to %d open tasks, and %s has %d", maxWidened, o.path, open)
	}
	if pl.policy, err = loader.PolicyOf(s.Settings, loaded, fsys, opened.Flags); err != nil {
		return err
	}
	called := event.Policy{Builder: s.Settings.Roles.Planner, Agents: pl.policy.Agents, RunBudgetUSD: pl.policy.RunBudgetUSD}
	if err := s.preflight(ctx, &called, &plan.Plan{}); err != nil {
		return err
	}
	if thenRun {
		if err := s.probeAgents(&pl.policy, loaded.Plan); err != nil {
			return project.Refuse("%v", err)
		}
	}
	s.announceBounds(o, &called, &plan.Plan{})
	return nil
}

// load reads the run's plan from a tree, with what the ledger knows to be finished.
func (pl *Planning) load(ctx context.Context, tree gitid.Tree) (*loader.Loaded, error) {
	s, run := pl.session, &pl.State.Run
	loaded, err := loader.Load(s.Repo.FS(ctx, tree), run.Plan, run.Tag, s.Settings)
	if err != nil {
		return loaded, err
	}
	for i := range loaded.Tasks {
		if t, known := pl.State.Task(loaded.Tasks[i].ID); known && t.Over() && t.Title == loaded.Tasks[i].Title {
			loaded.Tasks[i].Done = true
		}
	}
	return loaded, nil
}
