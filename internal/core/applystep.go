package core

import (
	"cmp"
	"slices"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// usualSpans is room for a task that nothing sets back: move, build, check, review and gate.
const usualSpans = 5

func (s *State) start(step *event.Step, now time.Time) {
	flight := &Flight{Step: *step, Since: now}
	line := s.trackOf(step)
	line.Flight, line.unfinished = flight, nil
	s.flights[step.Key] = flight
	t, ok := s.byID[step.Task]
	if !ok {
		s.startOfBranch(step)
		return
	}
	flight.first = step.Kind == event.StepMove && t.Work.IsZero()
	if step.Kind == event.StepMove && step.Send == 0 {
		t.movingOnto = len(s.Landed)
	}
	if step.Kind == event.StepBuild {
		if t.Work.IsZero() {
			s.rebase(t, event.Change{Base: step.At, Head: step.At}, nil)
		}
		if _, started := s.groupStarts[t.Group]; !started {
			s.groupStarts[t.Group] = now
		}
		if t.Stage == event.StagePending {
			t.Position = *step.Call.Begins
		}
		for len(t.Attempts) < t.Attempt {
			t.Attempts = append(t.Attempts, now)
		}
	}
	s.touch(t)
}

func (s *State) startOfBranch(step *event.Step) {
	for _, id := range step.Batch {
		// A role that was off when the task came to the gate is not asked later.
		s.byID[id].Stage = event.StageGate
	}
	if len(s.branch.landing) == 0 {
		for _, landing := range step.Landings {
			s.branch.landing = append(s.branch.landing, s.byID[landing.Task])
			s.touch(s.byID[landing.Task])
		}
	}
}

func (s *State) finish(done *event.StepFinished, now time.Time) {
	flight := s.flights[done.Key]
	step, result := &flight.Step, &done.Result
	delete(s.flights, done.Key)
	line := s.trackOf(step)
	if line.Flight == flight {
		line.Flight = nil
	}
	s.account(flight, done, now)
	t := s.byID[step.Task]
	switch {
	case flight.Abandoned:
		if step.Kind == event.StepBuild && t != nil {
			t.keepEdits(result.Work)
		}
	case done.Again != nil:
		again := *step
		again.Send++
		line.unfinished, line.Again = &again, *done.Again
		if step.Kind == event.StepBuild {
			t.keepEdits(result.Work)
		}
	default:
		line.Again = event.Again{}
		line.turn++
		if t != nil {
			s.learn(t, step, result)
		} else if result.Fault == nil {
			s.learnOfBranch(step, result, now)
		}
	}
	for _, move := range done.Transitions {
		moved := s.byID[move.Task]
		s.move(moved, move, now)
		s.touch(moved)
	}
	if t != nil {
		s.touch(t)
	}
	for i := range done.Added {
		s.add(&done.Added[i], now)
	}
	if done.Hold != nil && s.Hold == nil {
		s.Hold = done.Hold
	}
}

// account books what a step cost, whatever came of it.
func (s *State) account(flight *Flight, done *event.StepFinished, now time.Time) {
	step, result := &flight.Step, &done.Result
	s.Usage = s.Usage.Plus(result.Usage)
	span := Span{
		Key: step.Key, Kind: step.Kind, Call: step.Call, Start: flight.Since, End: now,
		Usage: result.Usage, Worker: result.Worker, Slot: result.Slot, Fault: result.Fault,
	}
	if step.Kind == event.StepCheck {
		s.lastCheck = now.Sub(flight.Since)
	}
	ids := step.Batch
	if step.Task != "" {
		ids = []plan.TaskID{step.Task}
	}
	for _, id := range ids {
		t, ok := s.byID[id]
		if !ok {
			continue
		}
		t.Usage = t.Usage.Plus(result.Usage)
		if t.Spans == nil {
			t.Spans = make([]Span, 0, usualSpans)
		}
		t.Spans = append(t.Spans, span)
		for _, run := range result.Checks {
			if run.Flaky {
				t.Flaky = appendNew(t.Flaky, run.Command)
			}
		}
	}
	s.noteCooldown(step, done, now)
}

// learn keeps what a finished step found out about its task.
func (s *State) learn(t *Task, step *event.Step, result *event.Result) {
	if !result.Proposal.IsZero() && !slices.Contains(t.proposals, result.Proposal) {
		t.proposals = append(t.proposals, result.Proposal)
	}
	switch step.Kind {
	case event.StepMove:
		if !result.Work.IsZero() {
			fresh := t.Work.IsZero()
			s.rebase(t, result.Work, step.Stack)
			// The tip may have moved on while the step ran.
			if t.base = t.movingOnto; fresh {
				t.firstBase = t.base
			}
			t.Conflicts = appendNew(t.Conflicts, result.Conflicts...)
		}
	case event.StepBuild:
		if !result.Work.IsZero() {
			t.Work, t.Conflicts, t.passed = result.Work, result.Conflicts, nil
		}
		t.Built, t.subject = result, cmp.Or(result.Reply.Subject, t.subject)
		t.revision++
	case event.StepCheck:
		t.Checked, t.passed = result, nil
		for _, run := range result.Checks {
			if !run.Blocks() {
				t.passed = append(t.passed, run.Command)
			}
		}
	case event.StepReview:
		if t.hear(step.Kind, result.Reply); result.Reply.Verdict != event.NoVerdict {
			t.Reviewed = result
		}
	case event.StepUpkeep:
		t.hear(step.Kind, result.Reply)
		t.SpecEdit = result.SpecEdit
	}
}

func (s *State) learnOfBranch(step *event.Step, result *event.Result, now time.Time) {
	passed := len(event.Blocking(result.Checks)) == 0
	switch step.Kind {
	case event.StepBaseline:
		s.branch.baselineOK = passed
	case event.StepGate:
		s.learnOfGate(step, result, passed)
	case event.StepLand:
		s.land(step.Landings, now)
	case event.StepAudit:
		s.branch.audited, s.branch.auditedFinal = step.At.Commit, nil
		s.FailedAtStart = nil
		for _, run := range result.Checks {
			if run.Inherited {
				s.FailedAtStart = appendNew(s.FailedAtStart, run.Command)
			}
		}
		if step.Final {
			s.branch.auditedFinal = s.policy().FinalChecks
		}
	}
}

func (s *State) learnOfGate(step *event.Step, result *event.Result, passed bool) {
	switch {
	case passed && len(result.Landings) > 0:
		s.branch.passed = result.Landings
	case len(result.Landings) > 1:
		s.branch.suspects = slices.Clone(step.Batch[:len(result.Landings)])
	default:
		s.branch.suspects = nil
		t := s.byID[step.Batch[0]]
		t.Checked = result
		// No builder would take the conflict markers out of a proposal.
		if t.writesCode() && !result.Work.IsZero() {
			s.rebase(t, result.Work, nil)
			t.Conflicts = result.Conflicts
		}
	}
}

func (s *State) land(landings []event.Landing, now time.Time) {
	tasks := s.branch.landing
	s.branch.passed, s.branch.landing = nil, nil
	for i, landing := range landings {
		t := tasks[i]
		t.Stage, t.Commit, t.Finished = event.StageLanded, landing.Rev.Commit, now
		s.advance(t, landing.Rev)
		s.branch.newChecks = s.branch.newChecks && !t.writesCode()
		s.Landed = append(s.Landed, t)
		s.branch.suspects = slices.DeleteFunc(s.branch.suspects, func(id plan.TaskID) bool { return id == t.ID })
		if x := &s.index; t.replayed || !x.outdated && !t.removed && x.nodes[t.node].notOver > 0 {
			// A replay gets its own dependencies back. Any other task gained one while it landed, so the paths
			// through it end here.
			s.reindex()
		}
		s.touch(t)
	}
}

// appendNew adds the items that the list lacks.
func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
