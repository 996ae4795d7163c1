package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/ui/plain"
)

func newStatusCommand(a *app) *cobra.Command {
	var run event.RunID
	var asJSON, watch bool
	cmd := &cobra.Command{Use: "status", Short: "Show how each task stands", GroupID: groupLook, Args: cobra.NoArgs}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
		status, err := query.Status(ctx, p, run)
		if err != nil {
			return err
		}
		if watch && (status.State == event.RunRunning || status.State == event.RunPaused) {
			return a.follow(ctx, p, status.Run, asJSON)
		}
		return show(a, asJSON, status, func() string { return plain.Status(&status) })
	})
	addRunFlag(cmd, &run)
	addJSONFlag(cmd, &asJSON)
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "follow a live run until it ends; leaving stops nothing")
	return cmd
}
