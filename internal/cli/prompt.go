package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/safe"
)

func newPromptCommand(a *app) *cobra.Command {
	var request query.PreviewOptions
	var role string
	cmd := &cobra.Command{Use: "prompt TASK", Short: "Print what an agent would be sent for a task", GroupID: groupLook, Args: cobra.ExactArgs(1)}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		preview, err := query.PreviewRun(ctx, p, request)
		if err != nil {
			return err
		}
		text, err := query.Prompt(ctx, p, preview, plan.TaskID(args[0]), event.Role(role))
		a.printf("%s", safe.Block(text))
		return err
	})
	cmd.Flags().StringVar(&role, "role", string(event.Builder), "builder, reviewer or spec_maintainer")
	cmd.Flags().StringVar(&request.Plan, "plan", "", "the `PLAN` that lists the task")
	addTagFlag(cmd, &request.Tag)
	return cmd
}
