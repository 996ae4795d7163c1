package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"pawl/internal/safe"
	"pawl/internal/session"
)

// settle asks a person about an error that kept a run from starting. It reports
// whether to try again; if not, it gives the error that stands.
func (a *app) settle(ctx context.Context, project *session.Project, opts *runOptions, err error) (again bool, _ error) {
	mayPlan := !opts.Resume && opts.Plan == "" && opts.Tag == "" && len(opts.Selection.Tasks)+len(opts.Selection.Units) == 0
	if planning, ok := errors.AsType[*session.PlanningError](err); ok {
		again, err = a.planThenRun(ctx, project, opts, planning.Run)
	} else if done, ok := errors.AsType[*session.NothingToDoError](err); ok {
		if err = a.nothingToDo(done, opts); err == nil && mayPlan && a.terminal && !opts.display.json {
			again, err = a.planOrElse(ctx, project, opts, nil)
		}
	} else if errors.Is(err, session.ErrNoPlan) && mayPlan {
		again, err = a.planOrElse(ctx, project, opts, err)
	}
	if again {
		return true, nil
	}
	return a.settleFiles(ctx, project, opts, err)
}

// planOrElse asks what to do, and gives otherwise if the person says nothing.
func (a *app) planOrElse(ctx context.Context, project *session.Project, opts *runOptions, otherwise error) (again bool, err error) {
	if again, err = a.planThenRun(ctx, project, opts, ""); errors.Is(err, session.ErrNoInstruction) {
		return false, cmp.Or(ctx.Err(), otherwise)
	}
	return again, err
}

// settleFiles is settle for the choice of a plan, and for its uncommitted files.
func (a *app) settleFiles(ctx context.Context, project *session.Project, opts *runOptions, err error) (again bool, _ error) {
	if !a.terminal || opts.display.json {
		return false, err
	}
	if several, ok := errors.AsType[*session.SeveralPlansError](err); ok {
		return a.pickPlan(ctx, project, opts, several)
	}
	if uncommitted, ok := errors.AsType[*session.UncommittedError](err); ok {
		answer, _ := a.ask(ctx, safe.Block(err.Error())+"\nRun that now? [y/N] ")
		if !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
			return false, exitRefused
		}
		err := project.Commit(ctx, uncommitted)
		return err == nil, err
	}
	return false, err
}

func (a *app) pickPlan(ctx context.Context, project *session.Project, opts *runOptions, several *session.SeveralPlansError) (bool, error) {
	a.printf("There are several unfinished plans:\n")
	for i, found := range several.Plans {
		a.printf("  %d  %s (%s)\n", i+1, safe.Line(found.Path), session.Describe(found))
	}
	for {
		answer, err := a.ask(ctx, "Which one? (0 cancels) ")
		if err != nil || answer == "0" {
			return false, exitRefused
		}
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(several.Plans) {
			opts.Plan = filepath.Join(project.Repo.Root, several.Plans[n-1].Path)
			return true, nil
		}
	}
}
