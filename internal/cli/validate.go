package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/plan"
	"pawl/internal/safe"
	"pawl/internal/session"
	"pawl/internal/view"
)

func newValidateCommand(a *app) *cobra.Command {
	var tag string
	var asJSON, checks bool
	cmd := &cobra.Command{Use: "validate [PLAN]", Short: "Name every problem in a plan and in pawl.yaml", GroupID: groupLook, Args: cobra.MaximumNArgs(1)}
	cmd.RunE = a.inProject(func(ctx context.Context, project *session.Project, args []string) error {
		found, err := project.Validate(strings.Join(args, ""), tag)
		if err != nil {
			return err
		}
		if checks && !found.Problems.HasErrors() {
			idle, err := project.TryChecks(ctx, &found)
			if err != nil {
				return err
			}
			found.Problems = append(found.Problems, idle...)
		}
		var p *plan.Plan
		if found.Plan != nil {
			p = found.Plan.Plan
		}
		if asJSON {
			err = show(a, true, view.ValidationOf(p, found.Problems), nil)
		} else if a.warn(found.Problems); !found.Problems.HasErrors() {
			status := view.OfPlan(p)
			a.printf("%s\n", safe.Line(fmt.Sprintf("%s is valid: %s, %s.", p.Path, p.Format, status.Tally())))
		}
		if err == nil && found.Problems.HasErrors() {
			return exitRefused
		}
		return err
	})
	cmd.Flags().BoolVar(&checks, "checks", false, "also run each open task's check on the current commit, and name those that pass before any work")
	addTagFlag(cmd, &tag)
	addJSONFlag(cmd, &asJSON)
	return cmd
}
