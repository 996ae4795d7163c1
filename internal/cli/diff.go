package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/core"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/safe"
)

func newDiffCommand(a *app) *cobra.Command {
	return newTaskCommand(a, "diff", "Show a task's change: its commit, or its work so far",
		func(ctx context.Context, p *project.Project, _ *query.Look, t *core.Task) error {
			var patch strings.Builder
			if err := query.WriteDiff(ctx, p, &patch, t); err != nil {
				return err
			}
			// Line ends are part of a patch, and cannot harm a terminal.
			lines := strings.Split(patch.String(), "\r\n")
			for i := range lines {
				lines[i] = safe.Block(lines[i])
			}
			a.printf("%s", strings.Join(lines, "\r\n"))
			return nil
		})
}
