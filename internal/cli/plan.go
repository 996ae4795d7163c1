package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/core/dialog"
	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/planning"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/safe"
)

func newPlanCommand(a *app) *cobra.Command {
	var opts runOptions
	var widen bool
	cmd := &cobra.Command{
		Use: `plan ["SENTENCE" | DOCUMENT | --widen [PLAN]]`, GroupID: groupRun,
		Short: "Turn a sentence into a plan, or find what a plan can build together or side by side",
		Long: "Have a planner propose tasks, each with its check. Once you approve, " +
			"they are committed on the run branch,\n" +
			"and join the run that is in progress, if any. Your checkout is left alone, and nothing is built.",
		Example: "  pawl plan \"Implement docs/billing.md\"\n  pawl plan --widen PLAN.md",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		request := planning.Request{Request: opts.Request, Widen: widen}
		switch {
		case widen && len(args) > 1:
			return project.Refuse("--widen takes one plan, and no sentence")
		case widen:
			request.Plan = strings.Join(args, "")
		case opts.Tag != "":
			return project.Refuse("--tag goes with --widen")
		default:
			asked := loader.HandoverOf(ctx, p, strings.TrimSpace(strings.Join(args, " ")))
			request.Instruction, request.Attached = asked.Instruction, asked.Attached
		}
		return a.plan(ctx, p, request, &opts.display)
	})
	flags := cmd.Flags()
	flags.BoolVar(&widen, "widen", false, "propose the bundles and true dependencies of an existing plan")
	flags.BoolVarP(&opts.Flags.Yes, "yes", "y", false, "approve the proposal unseen")
	flags.BoolVarP(&opts.display.verbose, "verbose", "v", false, "add the planner's live transcript")
	flags.StringVar((*string)(&opts.Branch), "branch", "",
		"commit on this `BRANCH` (default: pawl/ and the plan's name)")
	addTagFlag(cmd, &opts.Tag)
	opts.addSettingFlags(cmd)
	return cmd
}

// plan takes a request to a plan on the run branch, and stops before running it.
func (a *app) plan(ctx context.Context, p *project.Project, request planning.Request, opts *displayOptions) error {
	pl, err := a.converse(ctx, p, request, opts)
	switch {
	case err != nil:
		return err
	case pl == nil:
		return planning.NoInstruction{}.Refusal()
	case pl.Live:
		return nil
	}
	run := &pl.State.Run
	if committing, _ := pl.State.Task(pl.State.Planning.ID); !committing.Complete() {
		shown := a.newDisplay(&displayOptions{plain: true, verbose: opts.verbose})
		stopped, err := planning.Land(ctx, p, run.Run, pl.Flags, shown.Listeners())
		shown.Close()
		if err != nil {
			return err
		}
		if stopped != nil {
			return a.sumUp(stopped, false)
		}
	}
	a.printf("The plan is on %s. `%s` runs it.\n", safe.Line(string(run.Branch)), pl.RunCommand())
	return nil
}

// planFromFile has the planner make the tasks of a file that was to be run. It reports whether to run them now.
func (a *app) planFromFile(
	ctx context.Context, p *project.Project, opts *runOptions, file string, obstacle runner.Obstacle,
) (again bool, _ error) {
	opts.Plan, opts.forPlanner = "", loader.HandoverOfFile(ctx, p, file)
	return a.planThenRun(ctx, p, opts, "", obstacle.Refusal())
}

// planThenRun gets a plan for a run that has none, or finishes the planning of the unfinished run. It reports whether
// there is something to run now. If the person asks for nothing, the error is otherwise.
func (a *app) planThenRun(
	ctx context.Context, p *project.Project, opts *runOptions, unfinished event.RunID, otherwise error,
) (again bool, _ error) {
	if opts.display.json {
		// Standard output is for JSON alone.
		defer func(out io.Writer) { a.out = out }(a.out)
		a.out = a.errOut
	}
	request := planning.Request{
		Request: opts.Request, Instruction: opts.forPlanner.Instruction, Attached: opts.forPlanner.Attached,
		ThenRun: true,
	}
	if unfinished != "" {
		request.Resume, request.Run = true, unfinished
	}
	pl, err := a.converse(ctx, p, request, &opts.display)
	if pl == nil {
		return false, cmp.Or(err, ctx.Err(), otherwise)
	}
	if opts.Resume {
		pl.Flags.Yes = opts.Flags.Yes
		opts.Flags = pl.Flags
	} else {
		opts.Plan, opts.Branch = filepath.Join(p.Repo.Root, pl.State.Run.Plan), pl.State.Run.Branch
	}
	if pl.State.Planning.Stage == dialog.Approved {
		return err == nil && !pl.Live, err
	}
	// The tasks that the run had already do not wait for the new ones.
	hasTasks := unfinished != "" && pl.HasWork() && (!opts.Resume || !pl.State.Draft())
	opts.LeavePlanning = hasTasks && is[exitCode](err)
	return opts.LeavePlanning, err
}
