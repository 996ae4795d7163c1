package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"pawl/internal/fleetapi"
	"pawl/internal/project"
)

func newWorkerCommand(a *app) *cobra.Command {
	var opts fleetapi.WorkerOptions
	cmd := &cobra.Command{
		Use: "worker [CHECKOUT...]", GroupID: groupRun,
		Short: "Perform the steps of runs on other machines",
		Long: "Take builds, checks and reviews from a Temporal task queue, " +
			"and perform them here with this machine's agent logins.\n" +
			"The worker serves the fleet.remote of each checkout (default: the current one) and no other.",
	}
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		return a.worker(cmd.Context(), opts, dirs)
	}
	flags := cmd.Flags()
	flags.IntVar(&opts.Slots, "slots", 4, "perform at most `N` steps at one time")
	flags.StringVar(&opts.Name, "name", "", "the `NAME` that runs show for this worker (default: the host's)")
	flags.StringVar(&opts.Address, "address", "",
		"the Temporal server, as `HOST:PORT` (default: fleet.address in pawl.yaml)")
	flags.BoolVar(&opts.NoSandbox, "no-sandbox", false, "do not confine agents and checks")
	return cmd
}

func (a *app) worker(ctx context.Context, opts fleetapi.WorkerOptions, dirs []string) error {
	if opts.Slots < 1 {
		return project.Refuse("--slots must be at least 1")
	}
	if err := a.handOver(); err != nil {
		return err
	}
	if a.fleet == nil {
		return fleetapi.Missing("")
	}
	if len(dirs) == 0 {
		dirs = []string{a.dir}
	}
	for _, dir := range dirs {
		checkout, err := project.Open(ctx, dir)
		if err != nil {
			return err
		}
		defer checkout.Close()
		opts.Checkouts = append(opts.Checkouts, checkout)
	}
	opts.Log = a.out
	if opts.Name == "" {
		var err error
		if opts.Name, err = os.Hostname(); err != nil {
			return project.Refuse("this machine has no name (%v); give the worker one with --name", err)
		}
	}
	return a.fleet.Serve(ctx, opts)
}
