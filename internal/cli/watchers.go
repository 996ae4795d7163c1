package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/config"
	"pawl/internal/notify"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/ui/web"
)

// watcherOptions choose what follows a run beside its display.
type watcherOptions struct{ web bool }

func (o *watcherOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.web, "web", false,
		"serve a page that follows and steers the run, and stay up while a task waits for an answer")
}

func notifyOptions(p *project.Project, settings *config.Config, shown display) notify.Options {
	return notify.Options{
		Targets: settings.Notify, Dir: settings.SettingsDir(p.Repo.Root), Patience: notify.Patience,
		Log: shown.Listeners().Notice,
	}
}

// attachWatchers starts them, and gives the function that ends them.
func (a *app) attachWatchers(
	_ context.Context, s *runner.Session, shown display, opts *watcherOptions,
) (detach func(), err error) {
	closePage := func() {}
	if opts.web {
		server, err := web.Serve(s.Project, s.State.Run.Run, 0)
		if err != nil {
			return nil, err
		}
		s.Attend()
		closePage = server.Close
		shown.PointTo(server.URL())
	}
	if len(s.Settings.Notify) == 0 {
		return closePage, nil
	}
	notifier, err := notify.Start(s.Run, notifyOptions(s.Project, s.Settings, shown))
	if err != nil {
		closePage()
		return nil, err
	}
	s.Observers = append(s.Observers, notifier.Observe)
	return func() {
		closePage()
		notifier.Close(s.State)
	}, nil
}
