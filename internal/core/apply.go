package core

import (
	"fmt"
	"slices"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// Apply takes in one fact. It holds no policy: what was decided is in the fact.
// It panics on one that cannot follow from those before, which a replay reports as damage.
func (s *State) Apply(e event.Event) {
	s.mustFollow(e.Fact)
	s.Updated = e.Time
	switch fact := e.Fact.(type) {
	case *event.RunStarted:
		s.Run, s.Tip, s.Began = *fact, fact.Base, e.Time
		s.Start = fact.Base.Commit
	case *event.RunOpened:
		s.open(fact)
	case *event.RunClosed:
		s.Closed, s.Merged = fact.State, fact.Merged
	case *event.PlanLoaded:
		s.loadPlan(fact)
	case *event.TaskAdded:
		s.add(fact, e.Time)
	case *event.WorkSaved:
		if t, ok := s.byID[fact.Task]; ok {
			t.keepEdits(event.Change{Base: t.Work.Base, Head: fact.Head})
		}
	case *event.BranchMoved:
		if fact.Source == event.SourceStart {
			s.Start = fact.Tip.Commit
		}
		s.Tip, s.alike = fact.Tip, nil
		s.branch.baselineOK, s.branch.landing = false, nil
		s.offerNewBase()
		s.dropGate()
	case *event.BranchRebased:
		s.restart(fact, e.Time)
	case *event.Decision:
		if fact.Planning != "" {
			s.applyPlanning(e)
		} else {
			s.obey(fact, e.Time)
		}
	case *event.PlanningOpened, *event.PlannerAsked, *event.PlannerAnswered:
		s.applyPlanning(e)
	case *event.Pull:
		s.Pull = *fact
	case *event.StepStarted:
		s.start(&fact.Step, e.Time)
	case *event.StepTaken:
		if flight, ok := s.flights[fact.Key]; ok {
			flight.Worker = fact.Worker
		}
	case *event.StepFinished:
		s.finish(fact, e.Time)
	}
}

func (s *State) open(opened *event.RunOpened) {
	for _, flight := range s.flights {
		line := s.trackOf(&flight.Step)
		if line.Flight == flight {
			line.Flight = nil
		}
		if !flight.Abandoned {
			line.unfinished = &flight.Step
		}
	}
	clear(s.flights)
	if slices.ContainsFunc(opened.Policy.TaskChecks, func(check string) bool { return !slices.Contains(s.policy().TaskChecks, check) }) {
		s.branch.baselineOK, s.branch.newChecks = false, true
	}
	s.Opened, s.Closed, s.Merged = *opened, "", false
	s.Paused, s.Stopping, s.Hold, s.Pull.Waits = false, false, nil, nil
	s.liftCooldowns(opened.Retry)
	if step := s.branch.unfinished; step != nil && step.Kind != event.StepLand && !s.stillWanted(step) {
		s.branch.forget()
	}
	for _, t := range s.Tasks {
		// A move costs nothing and is better made afresh; a role may have been turned off.
		if step := t.unfinished; step != nil && (step.Kind == event.StepRebase || step.Call != nil && s.agentFor(t, step.Call.Role) == "") {
			t.forget()
		}
	}
	s.reindex()
}

// stillWanted reports whether new settings leave an unfinished step of the branch standing.
func (s *State) stillWanted(step *event.Step) bool {
	return step.Kind != event.StepBaseline || s.baselineStands()
}

// forget gives up the unfinished step, and disowns the one under way.
func (line *track) forget() {
	if line.Flight != nil {
		line.Flight.Abandoned = true
	}
	line.unfinished, line.Again = nil, event.Again{}
	line.turn++
}

// dropGate discards what the gate had made, since the ground under it has changed.
// A landing that has begun stands: the branch may have moved already.
func (s *State) dropGate() {
	s.reindex()
	if s.branch.suspects = nil; len(s.branch.landing) == 0 {
		s.branch.forget()
		s.branch.passed = nil
	}
}

// isLanding reports whether the branch may hold the task's commit already.
func (s *State) isLanding(t *Task) bool { return slices.Contains(s.branch.landing, t) }

// regraph has all started work moved and checked again, since what lies under
// it may no longer be what it depends on. That calls no agent.
func (s *State) regraph() {
	for _, t := range s.Tasks {
		if t.Added != nil || t.Complete() || t.Replaying() {
			continue
		}
		if step := t.step(); step != nil && step.Kind == event.StepRebase {
			t.forget()
		}
		t.outdated = !t.Work.IsZero()
	}
	s.dropGate()
}

// offerNewBase lets unproven work see a person's new commits, which may be the
// very fix that it waits for. A build that has edits to show goes on first.
func (s *State) offerNewBase() {
	for _, t := range s.Tasks {
		if t.Origin() == event.FromMerge || !t.building() && t.Stage != event.StageCheck || t.Work.IsZero() {
			continue
		}
		if t.outdated = true; t.Work.Head == t.Work.Base || t.Stage == event.StageCheck || t.step() != nil && t.step().Kind == event.StepRebase {
			t.forget()
		}
	}
}

func (t *Task) building() bool { return t.Stage == event.StageBuild || t.Stage == event.StagePending }

// keepEdits takes what a build left that will not finish, unless the task has gone on without it.
func (t *Task) keepEdits(work event.Change) {
	if t.building() && !t.Work.IsZero() && !work.IsZero() {
		t.Work, t.passed = work, nil
	}
}

func (s *State) add(added *event.TaskAdded, now time.Time) {
	t := &Task{Added: added, Work: added.Work, Conflicts: added.Conflicts}
	t.ID, t.Title, t.Body, t.Checks = added.Task, added.Title, added.Body, added.Checks
	t.base, t.firstBase = len(s.Landed), len(s.Landed)
	if s.Run.Unit != "" && len(s.Tasks) > 0 {
		// All of a unit's work goes to its provider.
		t.Start.Agent = s.Tasks[0].Start.Agent
	}
	s.move(t, added.Transition, now)
	switch added.Origin {
	case event.FromRepair:
		for _, check := range added.Repaired() {
			s.branch.repairs[check] = t
		}
	case event.FromMerge:
		t.firstBase = 0
		if added.Source == event.SourceStart {
			s.Start = added.Parent
		}
		for _, older := range s.Tasks {
			if older.Origin() == event.FromMerge && !older.Over() && !s.isLanding(older) {
				older.forget()
				older.Stage = event.StageSkipped
			}
		}
	}
	s.Tasks = append(s.Tasks, t)
	s.byID[t.ID] = t
	if added.Origin == event.FromMerge {
		s.offerNewBase()
	}
	if t.goesFirst() {
		s.dropGate()
	}
	s.index.outdated = true
}

// move puts a task where a decision said.
func (s *State) move(t *Task, move event.Transition, now time.Time) {
	if move.Why != nil {
		t.Why = move.Why
		t.History = append(t.History, Setback{Time: now, Attempt: t.Attempt, Rung: t.Rung, To: move.To, Why: *move.Why})
	}
	t.Position = move.To
}

func (s *State) obey(d *event.Decision, now time.Time) {
	switch d.Choice {
	case event.ChoosePause:
		s.Paused = true
	case event.ChooseResume:
		s.Paused, s.Hold = false, nil
		s.liftCooldowns(true)
	case event.ChooseStop:
		s.Stopping = true
	}
	t, ok := s.byID[d.Task]
	if !ok {
		return
	}
	t.forget()
	s.Waived = appendNew(s.Waived, d.Waived...)
	if d.Choice == event.ChooseAnswer && t.Why != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("You asked: %s\nThe answer: %s", t.Why.Message, d.Text))
	} else if d.Text != "" {
		t.Notes = append(t.Notes, d.Text)
	}
	if !d.Work.IsZero() {
		s.rebase(t, d.Work, nil)
		// Nothing is known of what a person's base held.
		t.firstBase, t.firstStack, t.base = 0, nil, 0
		t.Built, t.Conflicts = nil, nil
		t.revision++
	}
	wasOver := t.Over()
	if t.ByHand && !d.To.ByHand {
		// A builder takes over, and needs its dependencies under it.
		t.outdated = true
	}
	s.move(t, event.Transition{To: *d.To}, now)
	if t.building() && !t.Work.IsZero() && t.Work.Base != s.Tip && t.Origin() != event.FromMerge {
		// The branch has gone on while the task stood still.
		t.outdated = true
	}
	if t.Over() {
		t.Finished = now
	} else if wasOver {
		s.regraph()
	}
	s.branch.suspects = slices.DeleteFunc(s.branch.suspects, func(id plan.TaskID) bool { return id == t.ID })
	s.reindex()
}

// rebase notes that the task's work now lies on the tip and the given layers.
func (s *State) rebase(t *Task, work event.Change, stack []event.Layer) {
	if t.Work.IsZero() {
		t.firstBase, t.firstStack = len(s.Landed), stack
	}
	t.Work, t.stack, t.base = work, stack, len(s.Landed)
	t.passed, t.outdated = nil, false
}
