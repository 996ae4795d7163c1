package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/ui/plain"
)

type logOptions struct {
	run  event.RunID
	task plan.TaskID
	json bool
}

func newLogCommand(a *app) *cobra.Command {
	var opts logOptions
	cmd := &cobra.Command{
		Use: "log [TASK]", GroupID: groupLook, Args: cobra.MaximumNArgs(1),
		Short: "Tell what happened in a run, or to one task with its agents' transcripts",
	}
	cmd.RunE = a.inProject(func(_ context.Context, p *project.Project, args []string) error {
		opts.task = plan.TaskID(optional(args))
		return a.log(p, &opts)
	})
	addRunFlag(cmd, &opts.run)
	addJSONFlag(cmd, &opts.json)
	return cmd
}

func (a *app) log(p *project.Project, opts *logOptions) error {
	lines, err := query.Log(p, opts.run, opts.task)
	for _, line := range lines {
		text := func() string { return line.Time.Local().Format(time.DateTime) + " " + plain.Line(line) + "\n" }
		if err := show(a, opts.json, line, text); err != nil {
			return err
		}
	}
	return err
}
