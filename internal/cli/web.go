package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/ui/web"
)

func newWebCommand(a *app) *cobra.Command {
	var run event.RunID
	var port uint16
	cmd := &cobra.Command{
		Use: "web", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Watch and steer runs in a browser",
		Long:  "Serve a page, on this machine only, that follows and steers the repository's runs. It starts no run.",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
		if run != "" {
			if _, err := runs.Find(p, run); err != nil {
				return err
			}
		}
		return a.servePage(ctx, p, run, port)
	})
	addRunFlag(cmd, &run)
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `PORT` (default: the one used last, or any that is free)")
	return cmd
}

// servePage serves until it is interrupted, which is its ordinary end.
func (a *app) servePage(ctx context.Context, p *project.Project, run event.RunID, port uint16) error {
	server, err := web.Serve(p, run, port)
	if err != nil {
		return err
	}
	defer server.Close()
	a.printf("The page is at %s\nCtrl-C stops serving it.\n", server.URL())
	<-ctx.Done()
	return nil
}
