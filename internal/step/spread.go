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
const cheapestHelper = 100 * time.Millisecond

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
	ws, err := s.acquire(ctx)
	if err != nil {
		return 0, err
	}
	defer ws.Release()
	i, more := s.takeFirst()
	if slots != nil && len(s.commands) > 1 {
		wanted, enough := context.WithCancel(ctx)
		defer enough()
		s.runners.Go(func() error { s.recruit(ctx, wanted); return nil })
	}
	for ; more && err == nil; i, more = s.takeFirst() {
		err = s.perform(ctx, ws, i)
	}
	return ws.Slot, err
}

func (s *spreading) acquire(ctx context.Context) (*workspace.Workspace, error) {
	ws, err := s.performer.Pool.AcquireForChecks(ctx, s.at)
	if err != nil || s.job.Kind != event.StepAudit {
		return ws, err
	}
	if err := ws.Reset(ctx, workspace.KeepNothing); err != nil {
		ws.Release()
		return nil, err
	}
	return ws, nil
}

// recruit starts helpers until none is wanted any more, which also calls off those that have no workspace yet.
func (s *spreading) recruit(ctx, wanted context.Context) {
	for began := time.Now(); ; {
		select {
		case <-wanted.Done():
			return
		case <-time.After(max(cheapestHelper, time.Since(began)/8)):
		}
		for range s.enlist(time.Since(began)) {
			s.runners.Go(func() error { return s.help(ctx, wanted) })
		}
	}
}

// enlist counts in the further helpers that would each save twice what their start costs, at the first runner's pace.
func (s *spreading) enlist(elapsed time.Duration) (more int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work := elapsed / time.Duration(s.next) * time.Duration(len(s.loose))
	useful := int(work / (2 * cheapestHelper))
	more = max(min(useful, len(s.loose), s.performer.Config.Checks.Jobs-1)-s.helpers, 0)
	s.helpers += more
	return more
}

// help takes checks for as long as there is a slot for it. Without a workspace it leaves them to the others.
func (s *spreading) help(ctx, wanted context.Context) error {
	var ws *workspace.Workspace
	var err error
	if !s.inSpareSlot(func() { ws, err = s.acquire(wanted) }) {
		s.dismiss()
		return nil
	} else if err != nil {
		return nil //nolint:nilerr // It stays counted, so that no other repeats the failure.
	}
	defer s.dismiss()
	defer ws.Release()
	more := true
	takeOne := func() {
		var i int
		if i, more = s.takeLast(); more {
			err = s.perform(ctx, ws, i)
		}
	}
	for more && err == nil && s.inSpareSlot(takeOne) {
	}
	return err
}

func (s *spreading) dismiss() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.helpers--
}

// inSpareSlot does something if a slot is free. It leaves one for a task that has just been built, which others may wait for.
func (s *spreading) inSpareSlot(do func()) bool {
	slots, reserve := s.performer.CheckSlots, int64(1)
	if s.whole {
		reserve = 0
	}
	if !slots.TryAcquire(1 + reserve) {
		return false
	}
	slots.Release(reserve)
	defer slots.Release(1)
	do()
	return true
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

func (s *spreading) takeLast() (i int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.loose) == 0 {
		return 0, false
	}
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
