package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/core/dialog"
	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/safe"
)

func newPlanCommand(a *app) *cobra.Command {
	var opts runOptions
	var widen bool
	cmd := &cobra.Command{
		Use: `plan ["SENTENCE" | --widen [PLAN]]`, GroupID: groupRun,
		Short: "Turn a sentence into a plan, or find a plan's true dependencies",
		Long: "Have a planner propose tasks, each with its check. Once you approve, they are committed on the run branch,\n" +
			"and join the run that is in progress, if any. Your checkout is left alone, and nothing is built.",
		Example: "  pawl plan \"Implement docs/billing.md\"\n  pawl plan --widen PLAN.md",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		var sentence string
		switch {
		case widen && len(args) > 1:
			return project.Refuse("--widen takes one plan, and no sentence")
		case widen:
			opts.Plan = strings.Join(args, "")
		case opts.Tag != "":
			return project.Refuse("--tag goes with --widen")
		default:
			sentence = strings.TrimSpace(strings.Join(args, " "))
		}
		for {
			err := a.plan(ctx, p, runner.PlanRequest{Request: opts.Request, Instruction: sentence, Widen: widen}, &opts.display)
			if again, err := a.settleFiles(ctx, p, &opts, err); !again {
				return err
			}
		}
	})
	flags := cmd.Flags()
	flags.BoolVar(&widen, "widen", false, "propose the true dependencies of a plan that was written as a list")
	flags.BoolVarP(&opts.Flags.Yes, "yes", "y", false, "approve the proposal unseen")
	flags.BoolVarP(&opts.display.verbose, "verbose", "v", false, "add the planner's live transcript")
	flags.StringVar((*string)(&opts.Branch), "branch", "", "commit on this `BRANCH` (default: pawl/ and the plan's name)")
	addTagFlag(cmd, &opts.Tag)
	opts.addSettingFlags(cmd)
	return cmd
}

// plan takes a request to a plan on the run branch, and stops before running it.
func (a *app) plan(ctx context.Context, p *project.Project, request runner.PlanRequest, opts *displayOptions) error {
	planning, err := a.converse(ctx, p, request, opts)
	if errors.Is(err, runner.ErrNoInstruction) {
		return project.Refuse("say what to plan: `pawl plan \"what to build\"`")
	} else if err != nil || planning.Live {
		return err
	}
	run := &planning.State.Run
	if committing, _ := planning.State.Task(planning.State.Planning.ID); !committing.Complete() {
		shown := a.newDisplay(&displayOptions{plain: true, verbose: opts.verbose})
		defer shown.Close()
		summary, landed, err := runner.CommitPlan(ctx, p, run.Run, planning.Flags, shown.Listeners())
		if shown.Close(); err != nil {
			return err
		} else if !landed {
			return a.sumUp(&summary, false)
		}
	}
	a.printf("The plan is on %s. `%s` runs it.\n", safe.Line(string(run.Branch)), planning.RunCommand())
	return nil
}

// planThenRun gets a plan for a run that has none, or finishes the run's
// planning. It reports whether there is something to run now.
func (a *app) planThenRun(ctx context.Context, p *project.Project, opts *runOptions, unfinished event.RunID) (again bool, _ error) {
	if opts.display.json {
		// Standard output is for JSON alone.
		defer func(out io.Writer) { a.out = out }(a.out)
		a.out = a.errOut
	}
	request := runner.PlanRequest{Request: opts.Request, ThenRun: true}
	if unfinished != "" {
		request.Resume, request.Run = true, unfinished
	}
	planning, err := a.converse(ctx, p, request, &opts.display)
	if planning == nil {
		return false, err
	}
	if run := &planning.State.Run; !opts.Resume {
		opts.Plan, opts.Branch = filepath.Join(p.Repo.Root, run.Plan), run.Branch
	} else {
		planning.Flags.Yes = opts.Flags.Yes
		opts.Flags = planning.Flags
	}
	if planning.State.Planning.Stage == dialog.Approved {
		return err == nil && !planning.Live, err
	}
	// The tasks that the run had already do not wait for the new ones.
	opts.LeavePlanning = is[exitCode](err) && unfinished != "" && planning.HasWork() && (!opts.Resume || !planning.State.Draft())
	return opts.LeavePlanning, err
}
