package step

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/workspace"
)

// cheapestHelper is about what a workspace that is ready costs to move to a commit.
const cheapestHelper = 10 * time.Millisecond

// suite is the checks that a step runs on one commit.
type suite struct {
	at       gitid.Rev
	commands []string
	run      func(ctx context.Context, ws *workspace.Workspace, i int) (event.CheckRun, error)
	// whole is set for the audit, which goes on after a failure, and beside which no other step needs a slot.
	whole bool
}

// spreading is a suite under way. One runner takes its checks in order. If that
// takes long, helpers take those that stand alone from the other end. Checks
// may share ports and build output, so each runner has a workspace of its own.
type spreading struct {
	suite
	performer *Performer
	job       *Job
	runners   *errgroup.Group

	mu      sync.Mutex
	runs    []event.CheckRun
	taken   []bool
	next    int   // the first runner's place
	loose   []int // the checks that a helper could take
	helpers int
}

// runSuite gives the checks that were run, in the suite's order, and the first runner's slot.
func (p *Performer) runSuite(ctx context.Context, job *Job, s suite) (runs []event.CheckRun, slot int, err error) {
	if len(s.commands) == 0 {
		return nil, 0, nil
	}
	runners, ctx := errgroup.WithContext(ctx)
	work := &spreading{suite: s, performer: p, job: job, runners: runners, runs: make([]event.CheckRun, len(s.commands)), taken: make([]bool, len(s.commands))}
	for i, command := range s.commands {
		if !job.Ordered[command] {
			work.loose = append(work.loose, i)
		}
	}
	runners.Go(func() (err error) {
		slot, err = work.lead(ctx)
		return err
	})
	err = runners.Wait()
	return slices.DeleteFunc(work.runs, func(run event.CheckRun) bool { return run.Outcome == "" }), slot, err
}

func (s *spreading) lead(ctx context.Context) (slot int, err error) {
	slots := s.performer.CheckSlots
	if slots != nil {
		if err := slots.Acquire(ctx, 1); err != nil {
			return 0, err
		}
		defer slots.Release(1)
	}
	ws, err := s.performer.acquire(ctx, s.job, s.at)
	if err != nil {
		return 0, err
	}
	defer ws.Release()
	i, more := s.takeFirst()
	if over := make(chan struct{}); slots != nil && len(s.commands) > 1 {
		defer close(over)
		s.runners.Go(func() error { s.recruit(ctx, over); return nil })
	}
	for ; more && err == nil; i, more = s.takeFirst() {
		err = s.perform(ctx, ws, i)
	}
	return ws.Slot, err
}

// recruit starts helpers for as long as they would save time.
func (s *spreading) recruit(ctx context.Context, over <-chan struct{}) {
	for began := time.Now(); ; {
		select {
		case <-over:
			return
		case <-time.After(max(cheapestHelper, time.Since(began)/8)):
		}
		for s.worthHelping(time.Since(began)) {
			i, ok := s.takeLast()
			if !ok {
				break
			}
			s.countHelpers(1)
			s.runners.Go(func() error { return s.help(ctx, i) })
		}
	}
}

// worthHelping holds the time that the loose checks would wait, at the first runner's pace, against a helper's start.
func (s *spreading) worthHelping(elapsed time.Duration) bool {
	start := max(cheapestHelper, s.performer.Pool.Delay(s.job.needsFreshWorkspace()))
	s.mu.Lock()
	defer s.mu.Unlock()
	rounds := (len(s.loose) + s.helpers) / (s.helpers + 1)
	return elapsed/time.Duration(s.next)*time.Duration(rounds) > 2*start
}

// help starts with a check that it has taken, and the slot for it.
func (s *spreading) help(ctx context.Context, i int) error {
	defer s.countHelpers(-1)
	slots := s.performer.CheckSlots
	ws, err := s.performer.acquire(ctx, s.job, s.at)
	if err != nil {
		slots.Release(1)
		return err
	}
	defer ws.Release()
	for more := true; more; i, more = s.takeLast() {
		err := s.perform(ctx, ws, i)
		if slots.Release(1); err != nil {
			return err
		}
	}
	return nil
}

func (s *spreading) countHelpers(more int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.helpers += more
}

func (s *spreading) takeFirst() (i int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.next < len(s.taken) && !ok; s.next++ {
		i, ok = s.next, !s.taken[s.next]
	}
	for len(s.loose) > 0 && s.loose[0] < s.next {
		s.loose = s.loose[1:]
	}
	return i, ok
}

// takeLast also takes a slot. It leaves one free for a task that has just been built, which others may be waiting for.
func (s *spreading) takeLast() (i int, ok bool) {
	spare := int64(1)
	if s.whole {
		spare = 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	slots := s.performer.CheckSlots
	if len(s.loose) == 0 || !slots.TryAcquire(1+spare) {
		return 0, false
	}
	slots.Release(spare)
	i, s.loose = s.loose[len(s.loose)-1], s.loose[:len(s.loose)-1]
	s.taken[i] = true
	return i, true
}

func (s *spreading) perform(ctx context.Context, ws *workspace.Workspace, i int) error {
	run, err := s.run(ctx, ws, i)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runs[i] = run; err != nil || run.Blocks() && !s.whole {
		s.next, s.loose = len(s.taken), nil
	}
	return err
}
