package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/engine"
	"pawl/internal/runner"
	"pawl/internal/ui/plain"
)

// displayOptions choose how a run is shown.
type displayOptions struct{ plain, json, verbose bool }

func (o *displayOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.plain, "plain", false, "print progress as lines, even on a terminal")
	flags.BoolVar(&o.json, "json", false, "print progress as one JSON object a line, ending with the summary")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "add every step and the agents' live transcript")
}

// display shows a run while it goes.
type display interface {
	// Listeners are for opening the session.
	Listeners() runner.Listeners
	// PointTo gives the address of the run's page, before Attach.
	PointTo(page string)
	// Attach is called once the session is open, just before it is driven.
	Attach(context.Context, *runner.Session)
	// Close gives the terminal back. It may be called more than once.
	Close()
}

func (a *app) newDisplay(opts *displayOptions) display {
	if !opts.plain && !opts.json && !opts.verbose && a.hasScreen() {
		return a.newScreenDisplay()
	}
	progress := plain.NewProgress(a.out)
	progress.JSON, progress.Verbose = opts.json, opts.verbose
	return lineDisplay{progress}
}

type lineDisplay struct{ *plain.Progress }

func (d lineDisplay) Listeners() runner.Listeners {
	return runner.Listeners{Notice: d.Notice, Activity: d.Activity, Observers: []engine.Observer{d.Observe}}
}

func (d lineDisplay) PointTo(page string) { d.Notice("The page is at " + page) }

func (lineDisplay) Attach(context.Context, *runner.Session) {}
