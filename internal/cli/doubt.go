package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/safe"
	"pawl/internal/ui/plain"
)

// settleDoubt shows a person what pawl would build and why it is not sure, and lets them choose. It reports whether to
// open the run again.
func (a *app) settleDoubt(
	ctx context.Context, p *project.Project, opts *runOptions, doubted runner.Doubted,
) (again bool, _ error) {
	question := "Build as listed? (y, 0 cancels): "
	if doubted.HasPlanner {
		question = "Build as listed? (y, p to have the planner make the tasks, 0 cancels): "
	}
	a.printf("%s", plain.Doubted(doubted.Plan, doubted.Warnings))
	for {
		answer, err := a.ask(ctx, question)
		switch answer = strings.ToLower(answer); {
		case err != nil, answer == "0", answer == "n", answer == "no":
			return false, a.cancel(ctx, err)
		case isYes(answer):
			opts.StopAtDoubt = false
			return true, nil
		case answer == "p" && doubted.HasPlanner:
			return a.planFromFile(ctx, p, opts, doubted.Plan.Path, doubted)
		}
	}
}

// followPlanner turns a command to the run of the planner's tasks, unless it asks for another branch or for some of the
// file's own tasks. It reports whether to open the run again.
func (a *app) followPlanner(p *project.Project, opts *runOptions, given runner.GivenToPlanner) (again bool, _ error) {
	if opts.Branch != "" || !opts.Selection.IsAll() {
		return false, given.Refusal()
	}
	_, _ = fmt.Fprintf(a.errOut, "The planner makes the tasks of %s, so its run goes on.\n", safe.Line(given.Path))
	opts.Plan, opts.Branch = filepath.Join(p.Repo.Root, given.Run.Plan), given.Run.Branch
	return true, nil
}
