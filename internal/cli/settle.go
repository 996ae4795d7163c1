package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"pawl/internal/loader"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/safe"
)

// settle asks a person about an error that kept a run from starting. It reports
// whether to try again; if not, it gives the error that stands.
func (a *app) settle(ctx context.Context, p *project.Project, opts *runOptions, err error) (again bool, _ error) {
	mayPlan := !opts.Resume && opts.Plan == "" && opts.Tag == "" && len(opts.Selection.Tasks)+len(opts.Selection.Units) == 0
	if planning, ok := errors.AsType[*runner.PlanningError](err); ok {
		again, err = a.planThenRun(ctx, p, opts, planning.Run)
	} else if done, ok := errors.AsType[*runner.NothingToDoError](err); ok {
		if err = a.nothingToDo(done, opts); err == nil && mayPlan && a.terminal && !opts.display.json {
			again, err = a.planOrElse(ctx, p, opts, nil)
		}
	} else if errors.Is(err, loader.ErrNoPlan) && mayPlan {
		again, err = a.planOrElse(ctx, p, opts, err)
	}
	if again {
		return true, nil
	}
	return a.settleFiles(ctx, p, opts, err)
}

// planOrElse asks what to do, and gives otherwise if the person says nothing.
func (a *app) planOrElse(ctx context.Context, p *project.Project, opts *runOptions, otherwise error) (again bool, err error) {
	if again, err = a.planThenRun(ctx, p, opts, ""); errors.Is(err, runner.ErrNoInstruction) {
		return false, cmp.Or(ctx.Err(), otherwise)
	}
	return again, err
}

// settleFiles is settle for the choice of a plan, and for its uncommitted files.
func (a *app) settleFiles(ctx context.Context, p *project.Project, opts *runOptions, err error) (again bool, _ error) {
	if !a.terminal || opts.display.json {
		return false, err
	}
	if several, ok := errors.AsType[*loader.SeveralPlansError](err); ok {
		return a.pickPlan(ctx, p, opts, several)
	}
	if uncommitted, ok := errors.AsType[*loader.UncommittedError](err); ok {
		answer, _ := a.ask(ctx, safe.Block(err.Error())+"\nRun that now? [y/N] ")
		if !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
			return false, exitRefused
		}
		err := loader.Commit(ctx, p, uncommitted)
		return err == nil, err
	}
	return false, err
}

func (a *app) pickPlan(ctx context.Context, p *project.Project, opts *runOptions, several *loader.SeveralPlansError) (bool, error) {
	a.printf("There are several unfinished plans:\n")
	for i, found := range several.Plans {
		a.printf("  %d  %s (%s)\n", i+1, safe.Line(found.Path), loader.Describe(found))
	}
	for {
		answer, err := a.ask(ctx, "Which one? (0 cancels) ")
		if err != nil || answer == "0" {
			return false, exitRefused
		}
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(several.Plans) {
			opts.Plan = filepath.Join(p.Repo.Root, several.Plans[n-1].Path)
			return true, nil
		}
	}
}
