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

type nextOptions struct {
	query.PreviewOptions
	json bool
}

func newNextCommand(a *app) *cobra.Command {
	var opts nextOptions
	cmd := &cobra.Command{
		Use: "next [PLAN]", GroupID: groupLook, Args: cobra.MaximumNArgs(1),
		Short: "List the tasks that can start now, in the order they would",
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			opts.Plan = optional(args)
			return a.next(ctx, p, &opts)
		}),
	}
	addTagFlag(cmd, &opts.Tag)
	addJSONFlag(cmd, &opts.json)
	return cmd
}

func (a *app) next(ctx context.Context, p *project.Project, opts *nextOptions) error {
	preview, err := query.PreviewRun(ctx, p, opts.PreviewOptions)
	if err != nil {
		return err
	}
	ready := view.ReadyTasks(preview.State)
	return show(a, opts.json, ready, func() string {
		if len(ready) == 0 {
			return "No task can start now; `pawl status` says why.\n"
		}
		var text strings.Builder
		for _, t := range ready {
			fmt.Fprintln(&text, safe.Line(fmt.Sprintf("%s %s (%s)", t.ID, t.Title, t.Rung)))
		}
		return text.String()
	})
}
