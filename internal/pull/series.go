package pull

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/query"
	"pawl/internal/runner"
	"pawl/internal/steer"
	"pawl/internal/view"
)

// Attach starts what watches a unit's run, and gives the function that ends it.
type Attach func(*runner.Session) (detach func(), err error)

// conductor starts each unit's run once the units before it have merged. Only its own goroutine touches it.
type conductor struct {
	*Remote
	series    *runner.Series
	listeners runner.Listeners
	attach    Attach
	commons   *commons

	// left are the units that have yet to merge.
	left []runner.Unit
	// going holds the runs under way, and ended how the others came out.
	going map[string]ledger.Run
	ended map[string]event.RunState
	// steered holds the units that were given an order just as their runs ended.
	steered map[string]bool
	// building counts the runs that have yet to reach their pull request. Each keeps workspaces.
	building int
	paused   bool
	failure  error
	news     chan func()
}

// OpenSeries takes the series of pull requests that the request is about, from the remote's base.
func (r *Remote) OpenSeries(ctx context.Context, request runner.Request) (*runner.Series, error) {
	base, err := r.fetch(ctx, r.Base)
	if err != nil {
		return nil, r.forPerson(err)
	}
	return runner.OpenSeries(ctx, r.project, request, r.Base, base)
}

// Conduct takes a series' units through their pull requests. The listeners are called from several goroutines.
func (r *Remote) Conduct(ctx context.Context, series *runner.Series, listeners runner.Listeners, attach Attach) (event.RunState, error) {
	look, err := query.LookAt(r.project, series.Run.Run)
	if err != nil {
		return event.RunInterrupted, err
	}
	c := &conductor{
		Remote: r, series: series, listeners: listeners, attach: attach, commons: newCommons(&series.Policy, look.Usage.CostUSD),
		going: map[string]ledger.Run{}, ended: map[string]event.RunState{}, steered: map[string]bool{}, news: make(chan func()),
	}
	ctx, stop := context.WithCancel(ctx)
	hangUp, err := series.Listen(func(order event.Decision) error {
		if order.Choice == event.ChooseStop {
			stop()
			return nil
		}
		select {
		case c.news <- func() { c.heed(ctx, order) }:
			return nil
		case <-ctx.Done():
			return engine.ErrEnded
		}
	})
	if err != nil {
		stop()
		return event.RunInterrupted, err
	}
	c.loop(ctx)
	outcome, facts := c.outcome(ctx)
	stop()
	hangUp()
	return outcome, errors.Join(c.failure, series.Record(append(facts, &event.RunClosed{State: outcome})...))
}

func (c *conductor) loop(ctx context.Context) {
	c.survey(ctx)
	for {
		c.startReady(ctx)
		var stopped <-chan struct{}
		if len(c.going) == 0 {
			if stopped = ctx.Done(); !c.paused || ctx.Err() != nil {
				return
			}
		}
		select {
		case take := <-c.news:
			take()
		case <-stopped:
		}
	}
}

// survey reads from the remote's base which units are left.
func (c *conductor) survey(ctx context.Context) {
	base, err := c.fetch(ctx, c.Base)
	if err == nil {
		c.left, err = c.series.Units(ctx, base)
	}
	c.fail(ctx, err)
}

// fail lets the runs under way finish, and no more start.
func (c *conductor) fail(ctx context.Context, err error) {
	if c.failure == nil && ctx.Err() == nil {
		c.failure = c.forPerson(err)
	}
}

func (c *conductor) startReady(ctx context.Context) {
	for _, unit := range c.left {
		if c.paused || c.failure != nil || ctx.Err() != nil || c.building == c.series.Policy.Jobs {
			return
		}
		if _, going := c.going[unit.Name]; !going && c.ended[unit.Name] == "" && len(unit.After) == 0 {
			c.fail(ctx, c.start(ctx, unit))
		}
	}
}

func (c *conductor) start(ctx context.Context, unit runner.Unit) error {
	s, err := c.series.OpenUnit(ctx, unit, c.commons.share, c.listeners)
	if err != nil {
		return err
	}
	detach, err := c.attach(s)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	c.going[unit.Name] = s.Run
	c.building++
	built := sync.OnceFunc(func() { c.news <- func() { c.building-- } })
	go func() {
		outcome, err := c.drive(ctx, s, func() {
			s.Performer.Pool.Shed()
			built()
		})
		detach()
		err = errors.Join(err, s.Close())
		built()
		c.news <- func() {
			delete(c.going, unit.Name)
			if !c.steered[unit.Name] {
				c.ended[unit.Name] = outcome
			}
			delete(c.steered, unit.Name)
			if c.fail(ctx, err); outcome == event.RunComplete {
				c.survey(ctx)
			}
		}
	}()
	return nil
}

// heed passes a pause or a resume on to every run, and takes up again the units that a person has seen to.
func (c *conductor) heed(ctx context.Context, order event.Decision) {
	if unit := order.Task.Unit(); unit != "" {
		_, c.steered[unit] = c.going[unit]
		delete(c.ended, unit)
		return
	}
	for _, run := range c.going {
		// One that has just ended needs no telling.
		_, _ = steer.Send(ctx, c.project, run, steer.Command{Decision: order})
	}
	if c.paused = order.Choice == event.ChoosePause; order.Choice == event.ChooseResume {
		clear(c.ended)
		c.survey(ctx)
	}
}

// outcome says how the series stands, with the reason if all that it lacks is a merge.
func (c *conductor) outcome(ctx context.Context) (event.RunState, []event.Fact) {
	var states []event.RunState
	var unmerged []string
	for _, unit := range c.left {
		states = append(states, c.ended[unit.Name])
		for _, name := range unit.After {
			if c.ended[name] == event.RunComplete && !slices.Contains(unmerged, name) {
				unmerged = append(unmerged, name)
			}
		}
	}
	switch {
	case ctx.Err() != nil, c.failure != nil, slices.Contains(states, event.RunInterrupted):
		return event.RunInterrupted, nil
	case slices.Contains(states, event.RunFailed):
		return event.RunFailed, nil
	case len(unmerged) > 0:
		return event.RunWaiting, []event.Fact{&event.Pull{Waits: &event.Reason{
			Code: event.CodePullUnmerged, Message: fmt.Sprintf("more units start once %s has the work of %s", c.Base, view.List(unmerged, 5)),
			Fix: "merge it and run `pawl resume`, or let `pawl resume --merge` merge what is approved",
		}}}
	case slices.ContainsFunc(states, func(state event.RunState) bool { return state != event.RunComplete }):
		return event.RunWaiting, nil
	}
	return event.RunComplete, nil
}
