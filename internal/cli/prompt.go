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

type promptOptions struct {
	query.PreviewOptions
	task plan.TaskID
	role event.Role
}

func newPromptCommand(a *app) *cobra.Command {
	var opts promptOptions
	cmd := &cobra.Command{
		Use: "prompt TASK", Short: "Print what an agent would be sent for a task", GroupID: groupLook,
		Args: cobra.ExactArgs(1),
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		opts.task = plan.TaskID(args[0])
		return a.prompt(ctx, p, &opts)
	})
	cmd.Flags().StringVar((*string)(&opts.role), "role", string(event.Builder), "builder, reviewer or spec_maintainer")
	cmd.Flags().StringVar(&opts.Plan, "plan", "", "the `PLAN` that lists the task")
	addTagFlag(cmd, &opts.Tag)
	return cmd
}

func (a *app) prompt(ctx context.Context, p *project.Project, opts *promptOptions) error {
	preview, err := query.PreviewRun(ctx, p, opts.PreviewOptions)
	if err != nil {
		return err
	}
	text, err := query.Prompt(ctx, p, preview, opts.task, opts.role)
	a.printf("%s", safe.Block(text))
	return err
}
