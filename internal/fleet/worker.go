package fleet

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	sdkworker "go.temporal.io/sdk/worker"

	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/fleetapi"
	"pawl/internal/project"
	"pawl/internal/step"
	"pawl/internal/version"
)

// stopGrace is how long a step that is told to stop has for handing in its work.
const stopGrace = 30 * time.Second

// worker performs the steps that its queue sends.
type worker struct {
	fleetapi.WorkerOptions
	log    *slog.Logger
	client client.Client
	// sites are by their remotes' names.
	sites map[string]*site

	// life ends when the grace after a stop is over.
	life     context.Context
	attempts sync.WaitGroup
	// checkSlots are shared by all sites, since their checks use the same ports.
	checkSlots *step.CheckSlots
	// underway holds, for each key with an attempt here, a channel that closes when that ends.
	underway sync.Map
}

// Serve implements fleetapi.Fleet.
func (Temporal) Serve(ctx context.Context, opts fleetapi.WorkerOptions) (err error) {
	w := &worker{WorkerOptions: opts, log: slog.New(slog.NewTextHandler(opts.Log, nil)), sites: map[string]*site{}}
	w.checkSlots = step.NewCheckSlots(opts.Slots)
	first := opts.Checkouts[0]
	own, err := first.Config()
	if err != nil {
		return err
	}
	settings := own.Fleet
	settings.Address = cmp.Or(opts.Address, settings.Address)
	if settings.Address == "" {
		return project.Refuse("the worker needs a Temporal server; give --address, or set fleet.address in %s",
			config.FileName)
	}
	quiet := slog.New(slog.NewTextHandler(opts.Log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	if w.client, err = dial(ctx, settings, own.SettingsDir(first.Repo.Root), opts.Name, quiet); err != nil {
		return project.Refuse("%s", explain(err))
	}
	defer w.client.Close()
	defer func() {
		for _, s := range w.sites {
			err = errors.Join(err, s.close())
		}
	}()
	for _, checkout := range opts.Checkouts {
		if err := w.addSite(ctx, checkout); err != nil {
			return project.Refuse("%s", explain(err))
		}
	}
	return w.serve(ctx, settings)
}

// serve polls until ctx ends, and then has the steps under way hand in what they have.
func (w *worker) serve(ctx context.Context, settings config.Fleet) error {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	w.life = life
	defer w.attempts.Wait()
	defer end()
	fatal := make(chan error, 2)
	options := sdkworker.Options{
		DisableWorkflowWorker: true, WorkerStopTimeout: stopGrace, OnFatalError: func(err error) { fatal <- err },
	}
	roll := sdkworker.New(w.client, rollCallQueue(settings), options)
	roll.RegisterActivityWithOptions(w.answerRoll, activity.RegisterOptions{Name: rollCallActivity})
	options.MaxConcurrentActivityExecutionSize = w.Slots
	steps := sdkworker.New(w.client, settings.TaskQueue, options)
	steps.RegisterActivityWithOptions(w.perform, activity.RegisterOptions{Name: stepActivity})
	for _, poller := range []sdkworker.Worker{roll, steps} {
		if err := poller.Start(); err != nil {
			return project.Refuse("%s", explain(unreachable(settings, err)))
		}
		defer poller.Stop()
	}
	w.log.Info("ready", "worker", w.Name, "slots", w.Slots, "queue", settings.TaskQueue, "remotes", w.remotes())
	select {
	case err := <-fatal:
		return err
	case <-ctx.Done():
		w.log.Info("stopping")
		return nil
	}
}

func (w *worker) remotes() string { return strings.Join(slices.Sorted(maps.Keys(w.sites)), ", ") }

// admit gives the site for a run's work, or refuses it.
func (w *worker) admit(h header) (*site, error) {
	if h.Version != version.String() {
		return nil, refusal("the worker %s is pawl %s, and this run is pawl %s", w.Name, version.String(), h.Version)
	}
	if s, ok := w.sites[h.Remote]; ok {
		return s, nil
	}
	return nil, refusal("the worker %s serves only %s, and this run uses %s", w.Name, w.remotes(), h.Remote)
}

// answerRoll is the roll call's activity. It refuses a run whose agents are not on this machine.
func (w *worker) answerRoll(_ context.Context, h header, needed config.Config) error {
	s, err := w.admit(h)
	if err != nil {
		return err
	}
	for _, name := range needed.AgentNames() {
		if fault := kinds.Locate(needed.AgentSpec(name, s.repo.Root)); fault != nil {
			return refusal("the worker %s lacks the agent %s: %s (there, %s)", w.Name, name, fault.Message, fault.Fix)
		}
	}
	return nil
}
