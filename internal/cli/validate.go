package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/doctor"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/view"
)

func newValidateCommand(a *app) *cobra.Command {
	var tag string
	var asJSON, checks bool
	cmd := &cobra.Command{Use: "validate [PLAN]", Short: "Name every problem in a plan and in pawl.yaml", GroupID: groupLook, Args: cobra.MaximumNArgs(1)}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		found, err := loader.Validate(p, strings.Join(args, ""), tag)
		if err != nil {
			return err
		}
		if checks && !found.Problems.HasErrors() {
			idle, err := doctor.TryChecks(ctx, p, &found)
			if err != nil {
				return err
			}
			found.Problems = append(found.Problems, idle...)
		}
		var read *plan.Plan
		if found.Plan != nil {
			read = found.Plan.Plan
		}
		if asJSON {
			err = show(a, true, view.ValidationOf(read, found.Problems), nil)
		} else if a.warn(found.Problems); !found.Problems.HasErrors() {
			status := view.OfPlan(read)
			a.printf("%s\n", safe.Line(fmt.Sprintf("%s is valid: %s, %s.", read.Path, read.Format, status.Tally())))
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
