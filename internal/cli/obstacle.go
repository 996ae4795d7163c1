package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/safe"
	"pawl/internal/view"
)

// clear deals with what kept a run from opening, asking a person where one can help. It reports whether to open the
// run again. If not, the error is how the command ends.
func (a *app) clear(
	ctx context.Context, p *project.Project, opts *runOptions, obstacle runner.Obstacle,
) (again bool, _ error) {
	switch obstacle := obstacle.(type) {
	case runner.AlreadyMerged:
		a.printf("%s.\n", obstacle.Refusal())
		return false, nil
	case runner.StillPlanning:
		return a.planThenRun(ctx, p, opts, obstacle.Run, obstacle.Refusal())
	case runner.NothingToDo:
		err := a.nothingToDo(obstacle, opts)
		if err != nil || !opts.namesNothing() || !a.mayAsk(&opts.display) {
			return false, err
		}
		return a.planThenRun(ctx, p, opts, "", nil)
	case runner.NoTasks:
		_, _ = fmt.Fprintf(a.errOut, "%s has no task list, so the planner is asked for one.\n", safe.Line(obstacle.Path))
		return a.planFromFile(ctx, p, opts, obstacle.Path, obstacle)
	case runner.Doubted:
		return a.settleDoubt(ctx, p, opts, obstacle)
	case runner.GivenToPlanner:
		return a.followPlanner(p, opts, obstacle)
	case runner.NoPlan:
		if opts.namesNothing() {
			return a.planThenRun(ctx, p, opts, "", obstacle.Refusal())
		}
	}
	err := a.clearPlanFiles(ctx, p, &opts.Request, &opts.display, obstacle)
	return err == nil, err
}

// namesNothing reports whether the command leaves it to pawl to find something to do.
func (o *runOptions) namesNothing() bool {
	named := o.Plan != "" || !o.Issues.IsZero()
	return !o.Resume && !named && o.Tag == "" && o.Selection.IsAll()
}

// mayAsk reports whether a person is at the terminal, and its output is not meant for a program.
func (a *app) mayAsk(shown *displayOptions) bool { return a.terminal && !shown.json }

// clearPlanFiles has a person pick one of several plans, or commit the plan. Without an error the obstacle is gone.
func (a *app) clearPlanFiles(
	ctx context.Context, p *project.Project, request *runner.Request, shown *displayOptions, obstacle runner.Obstacle,
) error {
	if !a.mayAsk(shown) {
		return obstacle.Refusal()
	}
	switch obstacle := obstacle.(type) {
	case runner.SeveralPlans:
		picked, err := a.pickPlan(ctx, obstacle)
		request.Plan = filepath.Join(p.Repo.Root, picked)
		return err
	case runner.Uncommitted:
		answer, err := a.ask(ctx, safe.Block(obstacle.Error())+"\nRun that now? [y/N] ")
		if !isYes(answer) {
			return a.cancel(ctx, err)
		}
		return loader.Commit(ctx, p, obstacle.UncommittedError)
	}
	return obstacle.Refusal()
}

// cancel ends a command after a question. askErr is ask's error if no answer came, and nil if the person declined.
func (a *app) cancel(ctx context.Context, askErr error) error {
	if askErr != nil {
		a.printf("\n")
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	a.printf("Cancelled: nothing was committed or built.\n")
	return exitRefused
}

// pickPlan gives the path of the plan that the person chooses.
func (a *app) pickPlan(ctx context.Context, several runner.SeveralPlans) (string, error) {
	a.printf("There are several unfinished plans:\n")
	for i, found := range several.Plans {
		a.printf("  %d  %s (%s)\n", i+1, safe.Line(found.Path), loader.Describe(found))
	}
	for {
		answer, err := a.ask(ctx, "Which one? (0 cancels) ")
		if err != nil || answer == "0" {
			return "", a.cancel(ctx, err)
		}
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(several.Plans) {
			return several.Plans[n-1].Path, nil
		}
	}
}

func (a *app) nothingToDo(done runner.NothingToDo, opts *runOptions) error {
	a.warn(done.Plan.Warnings)
	if opts.display.json {
		return a.sumUp(&view.Summary{Status: view.OfPlan(done.Plan.Plan), Outcome: event.RunComplete}, true)
	}
	a.printf("Nothing to do: %s.\n", safe.Line(done.Refusal().Error()))
	return nil
}
