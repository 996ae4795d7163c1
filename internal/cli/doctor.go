package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pawl/internal/doctor"
	"pawl/internal/ui/plain"
)

type doctorOptions struct {
	plan, tag string
	json      bool
}

func newDoctorCommand(a *app) *cobra.Command {
	var opts doctorOptions
	cmd := &cobra.Command{
		Use: "doctor [PLAN]", GroupID: groupSetUp, Args: cobra.MaximumNArgs(1),
		Short: "Examine git, signing, settings, plan, agents, sandbox and disk, and give the fix for each problem",
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts.plan = optional(args)
		return a.doctor(cmd.Context(), &opts)
	}
	addTagFlag(cmd, &opts.tag)
	addJSONFlag(cmd, &opts.json)
	return cmd
}

func (a *app) doctor(ctx context.Context, opts *doctorOptions) error {
	if a.terminal && !opts.json {
		_, _ = fmt.Fprintln(a.errOut,
			"Examining. In a project this includes its set-up and tests, which can take minutes.")
	}
	diagnosis, err := doctor.Diagnose(ctx, a.dir, opts.plan, opts.tag)
	if err == nil {
		err = show(a, opts.json, diagnosis, func() string { return plain.Diagnosis(&diagnosis) })
	}
	if err == nil && !diagnosis.OK {
		return exitFailed
	}
	return err
}
