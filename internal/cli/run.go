package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/runner"
	"pawl/internal/ui/plain"
	"pawl/internal/view"
)

// runOptions are the choices that run, resume and demo share.
type runOptions struct {
	runner.Request
	display  displayOptions
	watchers watcherOptions
	dryRun   bool
	merge    bool
	// forPlanner is set once the planner is to make the tasks of the plan that was named.
	forPlanner loader.Handover
}

func newRunCommand(a *app) *cobra.Command {
	var opts runOptions
	var tasks []string
	cmd := &cobra.Command{
		Use: "run [PLAN]", GroupID: groupRun, Args: cobra.MaximumNArgs(1),
		Short: "Run a plan, or go on with its run",
		Long: "Run a plan: build its tasks in parallel, check and review each, " +
			"and commit them on the run branch.\n" +
			"Small tasks may be bundled into one commit. The whole result is then compared with what was asked.\n" +
			"Your checkout is left alone. Running the same plan again continues its run.",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		opts.Plan = optional(args)
		for _, id := range tasks {
			opts.Selection.Tasks = append(opts.Selection.Tasks, plan.TaskID(id))
		}
		return a.run(ctx, p, &opts)
	})
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.Selection.Units, "unit", nil,
		"run only this `UNIT` or group, and its unfinished dependencies")
	flags.StringArrayVar(&tasks, "task", nil, "run only this `TASK`, and its unfinished dependencies")
	flags.StringVar((*string)(&opts.Branch), "branch", "", "land on this `BRANCH` (default: pawl/ and the plan's name)")
	flags.BoolVar(&opts.dryRun, "dry-run", false,
		"draw the graph, the critical path and the expected speed-up, and run nothing")
	addTagFlag(cmd, &opts.Tag)
	opts.addIssueFlags(cmd)
	opts.addPullFlag(cmd)
	opts.addFlags(cmd)
	return cmd
}

func addTagFlag(cmd *cobra.Command, tag *string) {
	cmd.Flags().StringVar(tag, "tag", "", "the `TAG` of a Task Master file (default: its current tag)")
}

// addFlags adds the flags of every command that drives a run.
func (o *runOptions) addFlags(cmd *cobra.Command) {
	o.addSettingFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVarP(&o.Flags.Yes, "yes", "y", false,
		"approve a proposed or doubted plan unseen, and go on although checks.task fails beforehand")
	flags.BoolVar(&o.Flags.AsWritten, "as-written", false,
		"build each task alone and in the plan's order, with no planner to bundle them")
	flags.BoolVar(&o.Flags.Local, "local", false, "run every step on this machine, although pawl.yaml names a fleet")
	flags.BoolVar(&o.merge, "merge", false,
		"merge the run branch once it is complete; with --pr, each pull request once it is approved and green")
	o.display.addFlags(cmd)
	o.watchers.addFlags(cmd)
}

// addSettingFlags adds the flags that beat pawl.yaml.
func (o *runOptions) addSettingFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVarP(&o.Flags.Jobs, "jobs", "j", 0,
		"run at most `N` agents at one time (default: jobs in pawl.yaml, or 4)")
	flags.StringVar((*string)(&o.Flags.Agent), "agent", "",
		"use the agent of this `NAME` for the builder, and for each role that has the builder's")
	flags.BoolVar(&o.Flags.NoReview, "no-review", false, "land tasks without a review, and have no acceptance")
	flags.BoolVar(&o.Flags.NoSandbox, "no-sandbox", false, "do not confine agents and checks")
	flags.Float64Var(&o.Flags.BudgetUSD, "budget", 0, "start no further call once the run has cost this many `USD`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("jobs") && o.Flags.Jobs < 1 {
			return project.Refuse("--jobs must be at least 1")
		}
		if usd := o.Flags.BudgetUSD; flags.Changed("budget") && (usd <= 0 || math.IsNaN(usd) || math.IsInf(usd, 0)) {
			return project.Refuse("--budget must be a number of dollars above 0")
		}
		return nil
	}
}

// run takes a run to its end. Whatever keeps it from opening is first put to a person, if one is there.
func (a *app) run(ctx context.Context, p *project.Project, opts *runOptions) (err error) {
	p = p.OfPlan(opts.Plan)
	opts.Fleet = a.fleet
	opts.StopAtDoubt = a.mayAsk(&opts.display) && !opts.Flags.Yes
	if err := opts.checkIssueFlags(); err != nil {
		return err
	}
	if !opts.Issues.IsZero() && (!opts.eachIssueAlone() || opts.dryRun) {
		if found, err := a.planIssues(ctx, p, opts); !found || err != nil {
			return err
		}
	}
	if opts.dryRun {
		return a.dryRun(ctx, p, opts)
	}
	if err := a.handOverRun(p, opts); err != nil {
		return err
	}
	if opts.Remote, err = aimPulls(ctx, p, opts); err != nil {
		return err
	}
	drive := a.drive
	if opts.Flags.MakesSeries() {
		drive = a.driveUnits
	}
	for {
		obstacle, err := drive(ctx, p, opts)
		if obstacle == nil {
			return err
		}
		again, err := a.clear(ctx, p, opts, obstacle)
		if !again {
			return err
		}
	}
}

// drive opens the run, shows it, and sums it up.
func (a *app) drive(ctx context.Context, p *project.Project, opts *runOptions) (runner.Obstacle, error) {
	shown := a.newDisplay(&opts.display)
	defer shown.Close()
	s, obstacle, err := runner.Open(ctx, p, opts.Request, shown.Listeners())
	if s == nil {
		return obstacle, err
	}
	summary, err := a.watch(ctx, s, shown, opts)
	if err = errors.Join(err, s.Close()); err != nil {
		return nil, err
	}
	shown.Close()
	if s.GainedWork() {
		return a.drive(ctx, p, opts)
	}
	if err := a.sumUp(&summary, opts.display.json); err != nil || !opts.merge || opts.Remote != nil {
		return nil, err
	}
	// A run of some tasks is as finished as it was asked to be.
	partial := len(s.State.Opened.Only) > 0
	return nil, a.merge(ctx, p, &mergeOptions{run: summary.Run, partial: partial, display: opts.display})
}

// watch drives a session with its display and its watchers attached.
func (a *app) watch(ctx context.Context, s *runner.Session, shown display, opts *runOptions) (view.Summary, error) {
	detach, err := a.attachWatchers(s, shown, opts)
	if err != nil {
		return view.Summary{}, err
	}
	defer detach()
	shown.Attach(ctx, s)
	// A run lasts hours and mostly waits, so its memory matters more than the collector's time.
	debug.SetGCPercent(50)
	outcome, err := s.Drive(ctx)
	return view.SummaryOf(s.State, outcome), err
}

// sumUp prints a summary, and gives the exit code that goes with it.
func (a *app) sumUp(summary *view.Summary, asJSON bool) error {
	typed := struct {
		Type string `json:"type"`
		*view.Summary
	}{"summary", summary}
	if err := show(a, asJSON, typed, func() string { return plain.Summary(summary) }); err != nil {
		_, _ = fmt.Fprintln(a.errOut, "pawl:", err)
	}
	return exitFor(summary.Outcome)
}

func (a *app) dryRun(ctx context.Context, p *project.Project, opts *runOptions) error {
	preview, err := query.PreviewRun(ctx, p, query.PreviewOptions{
		Plan: opts.Plan, Tag: opts.Tag, Branch: opts.Branch, Selection: opts.Selection, Flags: opts.Flags,
		Copy: opts.Copy,
	})
	if err != nil {
		return err
	}
	a.warn(preview.Plan.Warnings)
	forecast, target := view.ForecastRun(preview.State, preview.Plan.Plan), string(preview.Run.Branch)
	pace, err := query.Pace(p)
	if err != nil {
		return err
	}
	forecast.Outlay = pace.Outlay(preview.State, &forecast)
	if opts.Flags.Pull == event.PullPerUnit {
		target = "a branch for each unit (the forecast leaves out the waits for merges)"
	} else if !opts.Issues.IsZero() && opts.eachIssueAlone() {
		target = "a branch for each issue (the forecast leaves out the waits for merges)"
	}
	return show(a, opts.display.json, forecast, func() string {
		return plain.Forecast(&forecast, opts.display.verbose || preview.Plan.ChecksFromSteps) +
			fmt.Sprintf("Work would land on %s. Nothing was run.\n", target)
	})
}
