package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pawl/internal/doctor"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/view"
)

type validateOptions struct {
	plan, tag    string
	json, checks bool
}

func newValidateCommand(a *app) *cobra.Command {
	var opts validateOptions
	cmd := &cobra.Command{
		Use: "validate [PLAN]", Short: "Name every problem in a plan and in pawl.yaml",
		GroupID: groupLook, Args: cobra.MaximumNArgs(1),
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		opts.plan = optional(args)
		return a.validate(ctx, p, &opts)
	})
	cmd.Flags().BoolVar(&opts.checks, "checks", false,
		"also run each open task's check on the current commit, and name those that pass before any work")
	addTagFlag(cmd, &opts.tag)
	addJSONFlag(cmd, &opts.json)
	return cmd
}

func (a *app) validate(ctx context.Context, p *project.Project, opts *validateOptions) error {
	found, err := loader.Validate(p, opts.plan, opts.tag)
	if err != nil {
		return err
	}
	if opts.checks && !found.Problems.HasErrors() {
		passing, err := doctor.TryChecks(ctx, p, &found)
		if err != nil {
			return err
		}
		found.Problems = append(found.Problems, passing...)
	}
	var read *plan.Plan
	if found.Plan != nil {
		read = found.Plan.Plan
	}
	if opts.json {
		err = show(a, true, view.ValidationOf(read, found.Problems), nil)
	} else {
		a.warn(found.Problems)
	}
	if !opts.json && !found.Problems.HasErrors() {
		status := view.OfPlan(read)
		a.printf("%s\n", safe.Line(fmt.Sprintf("%s is valid: %s, %s.", read.Path, read.Format, status.Tally())))
	}
	if err == nil && found.Problems.HasErrors() {
		return exitRefused
	}
	return err
}
