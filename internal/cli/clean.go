package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/phrase"
	"pawl/internal/project"
	"pawl/internal/runner"
)

func newCleanCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "clean", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Remove idle workspaces, after saving any work in them to a ref",
		RunE:  a.inProject(a.clean),
	}
}

func (a *app) clean(ctx context.Context, p *project.Project, _ []string) error {
	removed, saved, err := runner.Clean(ctx, p)
	for _, work := range saved {
		if !work.Lost {
			a.printf("Saved work to %s\n", work.Ref)
		}
	}
	if err == nil {
		a.printf("Removed %s.\n", phrase.Count(removed, "workspace"))
	}
	return err
}
