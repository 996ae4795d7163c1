package cli

import "github.com/spf13/cobra"

// needsPerson reports whether a command starts, steers or ends runs, or gives the means to.
func needsPerson(cmd *cobra.Command) bool {
	return !cmd.HasParent() || cmd.GroupID == groupRun || cmd.GroupID == groupSteer || cmd.Name() == "web"
}
