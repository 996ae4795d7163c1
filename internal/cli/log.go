package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/ui/plain"
)

func newLogCommand(a *app) *cobra.Command {
	var run event.RunID
	var asJSON bool
	cmd := &cobra.Command{
		Use: "log [TASK]", GroupID: groupLook, Args: cobra.MaximumNArgs(1),
		Short: "Tell what happened in a run, or to one task with its agents' transcripts",
	}
	cmd.RunE = a.inProject(func(_ context.Context, p *project.Project, args []string) error {
		lines, err := query.Log(p, run, plan.TaskID(strings.Join(args, "")))
		for _, line := range lines {
			if err := show(a, asJSON, line, func() string { return line.Time.Local().Format(time.DateTime) + " " + plain.Line(line) + "\n" }); err != nil {
				return err
			}
		}
		return err
	})
	addRunFlag(cmd, &run)
	addJSONFlag(cmd, &asJSON)
	return cmd
}
