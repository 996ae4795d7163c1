// Package engine is the one loop that serves run and resume:
//
//	decide -> append the intent -> perform it -> append the outcome -> decide ...
package engine

import (
	"context"
	"errors"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/step"
)

// longestNap makes the loop look at the clock again after the machine has slept.
const longestNap = 30 * time.Second

// Executor performs steps, here or elsewhere.
type Executor interface {
	// Perform returns promptly once ctx ends, with Interrupted set.
	Perform(ctx context.Context, job step.Job) event.Result
}

// Engine drives a run.
type Engine struct {
	*Journal
	// Plan has the tasks' text. Replace it only within Do.
	Plan *plan.Plan
	// Linger keeps the loop going while only a person can move the run on.
	Linger bool
	// Stay keeps it going when all is complete, for someone who may add tasks. Clear it within Do.
	Stay bool

	executor Executor
	cancels  map[event.Key]context.CancelFunc
	outcomes chan outcome
	errands  chan errand
	ended    chan struct{}
}

// errand is a function to run on the loop.
type errand struct {
	do   func() error
	done chan error
}

// New gives an engine for an opened run.
func New(journal *Journal, p *plan.Plan, executor Executor) *Engine {
	return &Engine{
		Journal: journal, Plan: p, executor: executor,
		cancels: map[event.Key]context.CancelFunc{}, outcomes: make(chan outcome), errands: make(chan errand), ended: make(chan struct{}),
	}
}

// ErrEnded is returned for what is asked of a loop that is over.
var ErrEnded = errors.New("the run has just ended; try again")

// Do runs a function on the loop, where it may read State and call Record. It
// returns once what the function recorded is stored.
func (e *Engine) Do(do func() error) error {
	job := errand{do: do, done: make(chan error, 1)}
	select {
	case e.errands <- job:
		return <-job.done
	case <-e.ended:
		return ErrEnded
	}
}

// Loop runs until nothing more can happen or ctx ends. Either way no step is
// left running, and the result of each is recorded.
func (e *Engine) Loop(ctx context.Context) (event.RunState, error) {
	defer close(e.ended)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for {
		if e.State.Stopping {
			stop()
		}
		now := time.Now().Round(0)
		err := e.dispatch(ctx, now)
		wake, sleeping := e.State.WakeAt(now)
		if err == nil && len(e.cancels) == 0 {
			if state, over := e.over(ctx, sleeping); over {
				return state, e.Commit(&event.RunClosed{State: state})
			}
		}
		if err == nil {
			err = e.wait(ctx, wake)
		}
		if err != nil {
			// The receipts keep these results for the next process.
			stop()
			for range e.cancels {
				<-e.outcomes
			}
			return event.RunInterrupted, err
		}
	}
}

// over says how the run ends, given that no step is running.
func (e *Engine) over(ctx context.Context, sleeping bool) (event.RunState, bool) {
	if ctx.Err() == nil && (sleeping || e.State.Paused) {
		return "", false
	}
	state := e.State.Outcome()
	switch {
	case state == event.RunComplete && !e.Stay:
		return state, true
	case ctx.Err() != nil:
		return event.RunInterrupted, true
	case state == event.RunComplete:
		return "", false
	}
	return state, !e.Linger || !e.State.Answerable()
}

// dispatch stores every step that can start now, and then starts them.
func (e *Engine) dispatch(ctx context.Context, now time.Time) error {
	var jobs []step.Job
	for ctx.Err() == nil {
		next, ok := e.State.Next(now)
		if !ok {
			break
		}
		e.Record(&event.StepStarted{Step: next})
		jobs = append(jobs, step.Job{Job: e.State.Job(next, e.Plan.Find, now), Plan: e.Plan})
	}
	if err := e.Commit(); err != nil {
		return err
	}
	for _, job := range jobs {
		stepCtx, cancel := context.WithCancel(ctx)
		e.cancels[job.Key] = cancel
		go func() { e.outcomes <- e.perform(stepCtx, job) }()
	}
	return nil
}

// wait blocks until something happens, and records it.
func (e *Engine) wait(ctx context.Context, wake time.Time) error {
	var alarm <-chan time.Time
	if !wake.IsZero() {
		alarm = time.After(min(time.Until(wake), longestNap))
	}
	stopped := ctx.Done()
	if ctx.Err() != nil && len(e.cancels) > 0 {
		stopped = nil
	}
	select {
	case <-alarm:
	case <-stopped:
	case job := <-e.errands:
		return e.runErrand(job)
	case done := <-e.outcomes:
		for more := true; more; {
			e.conclude(done)
			select {
			case done = <-e.outcomes:
			default:
				more = false
			}
		}
	}
	return nil
}

func (e *Engine) conclude(done outcome) {
	e.cancels[done.key]()
	delete(e.cancels, done.key)
	finished := e.State.Judge(done.key, done.result, time.Now().Round(0))
	finished.Receipt = done.receipt
	e.Record(finished)
}

func (e *Engine) runErrand(job errand) error {
	refused := job.do()
	err := e.Commit()
	job.done <- errors.Join(refused, err)
	for _, flight := range e.State.Flights() {
		if flight.Abandoned {
			e.cancels[flight.Step.Key]()
		}
	}
	return err
}
