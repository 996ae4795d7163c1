package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/doctor"
	"pawl/internal/ui/plain"
)

func newDoctorCommand(a *app) *cobra.Command {
	var tag string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor [PLAN]", GroupID: groupSetUp, Args: cobra.MaximumNArgs(1),
		Short: "Examine git, signing, settings, plan, agents, sandbox and disk, and give the fix for each problem",
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if a.terminal && !asJSON {
			_, _ = fmt.Fprintln(a.errOut, "Examining. In a project this includes its set-up and tests, which can take minutes.")
		}
		diagnosis, err := doctor.Diagnose(cmd.Context(), a.dir, strings.Join(args, ""), tag)
		if err == nil {
			err = show(a, asJSON, diagnosis, func() string { return plain.Diagnosis(&diagnosis) })
		}
		if err == nil && !diagnosis.OK {
			return exitFailed
		}
		return err
	}
	addTagFlag(cmd, &tag)
	addJSONFlag(cmd, &asJSON)
	return cmd
}
