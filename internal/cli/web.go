package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/ui/web"
)

type webOptions struct {
	run  event.RunID
	port uint16
}

func newWebCommand(a *app) *cobra.Command {
	var opts webOptions
	cmd := &cobra.Command{
		Use: "web", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Watch and steer runs in a browser",
		Long:  "Serve a page, on this machine only, that follows and steers the repository's runs. It starts no run.",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
		return a.web(ctx, p, &opts)
	})
	addRunFlag(cmd, &opts.run)
	cmd.Flags().Uint16Var(&opts.port, "port", 0,
		"listen on this `PORT` (default: the one used last, or any that is free)")
	return cmd
}

func (a *app) web(ctx context.Context, p *project.Project, opts *webOptions) error {
	if opts.run != "" {
		if _, err := runs.Find(p, opts.run); err != nil {
			return err
		}
	}
	return a.servePage(ctx, p, opts.run, opts.port)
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
