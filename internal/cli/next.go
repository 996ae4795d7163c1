package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/safe"
	"pawl/internal/view"
)

func newNextCommand(a *app) *cobra.Command {
	var request query.PreviewOptions
	var asJSON bool
	cmd := &cobra.Command{Use: "next [PLAN]", Short: "List the tasks that can start now, in the order they would", GroupID: groupLook, Args: cobra.MaximumNArgs(1)}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		request.Plan = strings.Join(args, "")
		preview, err := query.PreviewRun(ctx, p, request)
		if err != nil {
			return err
		}
		ready := view.ReadyTasks(preview.State)
		return show(a, asJSON, ready, func() string {
			if len(ready) == 0 {
				return "No task can start now; `pawl status` says how they stand.\n"
			}
			var text strings.Builder
			for _, t := range ready {
				fmt.Fprintln(&text, safe.Line(fmt.Sprintf("%s %s (%s)", t.ID, t.Title, t.Rung)))
			}
			return text.String()
		})
	})
	addTagFlag(cmd, &request.Tag)
	addJSONFlag(cmd, &asJSON)
	return cmd
}
