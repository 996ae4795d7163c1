package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/version"
)

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print pawl's version", GroupID: groupSetUp, Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			a.printf("pawl %s (%s/%s, ledger format %d)\n", version.String(), runtime.GOOS, runtime.GOARCH,
				event.FormatVersion)
		},
	}
}
