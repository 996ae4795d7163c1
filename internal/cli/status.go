package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/session"
	"pawl/internal/ui/plain"
)

func init() { commands = append(commands, newStatusCommand) }

func newStatusCommand(a *app) *cobra.Command {
	var run event.RunID
	var asJSON bool
	cmd := &cobra.Command{Use: "status", Short: "Show how each task stands", GroupID: groupLook, Args: cobra.NoArgs}
	cmd.RunE = a.inProject(func(_ context.Context, project *session.Project, _ []string) error {
		status, err := project.Status(run)
		if err != nil {
			return err
		}
		return show(a, asJSON, status, func() string { return plain.Status(&status) })
	})
	addRunFlag(cmd, &run)
	addJSONFlag(cmd, &asJSON)
	return cmd
}
