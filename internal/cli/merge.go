package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/runs"
)

func newMergeCommand(a *app) *cobra.Command {
	var run event.RunID
	var partial bool
	var shown displayOptions
	cmd := &cobra.Command{
		Use: "merge", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Bring the run branch into the branch that it started from",
		Long:  "Take your branch's new commits through the gate, and then fast-forward it, with your files, to the run branch.",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
		return a.merge(ctx, p, run, partial, &shown)
	})
	cmd.Flags().BoolVar(&partial, "partial", false, "merge what has landed of an unfinished run")
	addRunFlag(cmd, &run)
	addJSONFlag(cmd, &shown.json)
	return cmd
}

func (a *app) merge(ctx context.Context, p *project.Project, run event.RunID, partial bool, opts *displayOptions) error {
	shown := a.newDisplay(&displayOptions{plain: true, json: opts.json, verbose: opts.verbose})
	defer shown.Close()
	listeners := shown.Listeners()
	summary, err := runner.Merge(ctx, p, run, partial, listeners)
	if merged, ok := errors.AsType[*runner.MergedError](err); ok {
		listeners.Notice(string(merged.Branch) + " is already merged.")
	} else if err != nil {
		return err
	} else if summary.Outcome != event.RunComplete {
		shown.Close()
		return a.sumUp(&summary, opts.json)
	}
	// With two plans, the latest run need not be the one that was meant.
	others, err := runs.Unmerged(ctx, p)
	for _, other := range others {
		listeners.Notice(fmt.Sprintf("%s is not merged; `pawl merge --run %s` brings it in.", other.Branch, other.Run))
	}
	return err
}
