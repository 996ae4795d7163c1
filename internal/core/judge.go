package core

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pawl/internal/event"
)

const (
	// maxRejections is how many returns from the gate use a rung.
	maxRejections = 3
	// maxMisses is how often a role is asked before its silence fails the task.
	maxMisses = 3
)

// Judge decides what follows from a step's result, and gives the fact to record.
func (s *State) Judge(key event.Key, result event.Result, now time.Time) *event.StepFinished {
	s.indexed()
	flight := s.flights[key]
	step := &flight.Step
	done := &event.StepFinished{Key: key, Result: result}
	t := s.byID[step.Task]
	settled := flight.Abandoned || s.judgeFault(step, t, done, now)
	s.judgeQuota(step, done, now)
	if settled {
		return done
	}
	switch step.Kind {
	case event.StepMove:
		s.decide(done, t, s.judgeMove(t, &result))
	case event.StepBuild:
		done.Result.Reply.Subject = acceptedSubject(t, step, &result)
		s.decide(done, t, s.judgeBuild(t, step, &result))
	case event.StepCheck:
		s.decide(done, t, s.judgeCheck(t, &result))
	case event.StepReview, event.StepUpkeep:
		s.decide(done, t, s.judgeVerdict(t, step.Kind, &result))
	case event.StepBaseline:
		judgeBaseline(done)
	case event.StepGate:
		s.judgeGate(step, done)
	case event.StepLand:
		s.raiseProposals(done)
	case event.StepAudit:
		s.judgeAudit(step, done)
	}
	return done
}

// decide adds a task's move to the outcome, with the record of a failure where the plan keeps one.
func (s *State) decide(done *event.StepFinished, t *Task, move event.Transition) {
	move.Task = t.ID
	done.Transitions = append(done.Transitions, move)
	if move.To.Stage != event.StageFailed || !s.policy().RecordFailures || t.Added != nil {
		return
	}
	progress := t.progress()
	progress.Failed, progress.Finished = true, s.Updated
	done.Added = append(done.Added, event.TaskAdded{
		Transition: event.Transition{Task: s.NewID(event.FromRecord, 0), To: event.Position{Stage: event.StageGate}},
		Origin:     event.FromRecord, Title: fmt.Sprintf("Record that %s failed", t.ID), Progress: &progress,
	})
}

func to(position event.Position, stage event.Stage) event.Transition {
	position.Stage = stage
	return event.Transition{To: position}
}

// park stops a task where it is, for a person.
func park(t *Task, stage, resume event.Stage, why *event.Reason) event.Transition {
	position := t.Position
	position.Stage, position.Resume = stage, resume
	return event.Transition{To: position, Why: why}
}

// rework sends a task back to its builder on the same rung. Any approval lapses.
func (s *State) rework(t *Task, position event.Position, why *event.Reason) event.Transition {
	if t.ByHand || !t.writesCode() {
		return park(t, event.StageWaiting, event.StageBuild, why)
	}
	if position.Attempt == 0 {
		rejections := position.Rejections
		position = s.positionOf(t)
		position.Rejections = rejections
	}
	position.Stage, position.Rework = event.StageBuild, true
	position.Approved, position.Upkept, position.Moved, position.Misses = false, false, false, 0
	position.Doubt, position.Unchanged = nil, false
	return event.Transition{To: position, Why: why}
}

// escalate ends the attempt: the task goes one rung up, or has failed.
func (s *State) escalate(t *Task, why *event.Reason) event.Transition {
	next, ok := s.nextRung(t)
	switch {
	case t.ByHand || !t.writesCode() || !ok && t.Origin() == event.FromRepair:
		return park(t, event.StageWaiting, event.StageBuild, why)
	case !ok:
		return park(t, event.StageFailed, event.StageBuild, why)
	}
	return event.Transition{To: next, Why: why}
}

// afterCheck gives the stage that checked work goes to next.
func (s *State) afterCheck(t *Task, position event.Position) event.Stage {
	switch {
	case !position.Approved && s.policy().Reviewer != "" && t.Kind().Reviewed:
		return event.StageReview
	case !position.Upkept && s.policy().SpecMaintainer != "" && t.Kind().Upkept:
		return event.StageUpkeep
	}
	return event.StageGate
}

func (s *State) judgeMove(t *Task, result *event.Result) event.Transition {
	position := t.Position
	switch {
	case result.Unstackable:
		position.Alone = true
		return event.Transition{To: position}
	case t.Stage == event.StagePending, t.Stage == event.StageBuild && len(result.Conflicts) == 0:
		return event.Transition{To: position}
	case len(result.Conflicts) > 0:
		return s.rework(t, position, conflict("a changed dependency", result.Conflicts))
	}
	position.Moved = true
	return to(position, event.StageCheck)
}

func conflict(with string, paths []string) *event.Reason {
	return &event.Reason{Code: event.CodeConflict, Message: fmt.Sprintf("conflicts with %s in %s", with, strings.Join(paths, ", "))}
}

func (s *State) judgeBuild(t *Task, step *event.Step, result *event.Result) event.Transition {
	reply, conflicts := result.Reply, result.Conflicts
	if result.Work.IsZero() {
		conflicts = t.Conflicts
	}
	switch {
	case result.Fault != nil && result.Fault.Code != event.CodeTimeout:
		return s.escalate(t, result.Fault.Reason())
	case reply.Verdict == event.Asked:
		return park(t, event.StageWaiting, event.StageBuild, &event.Reason{Code: event.CodeQuestion, Message: reply.Summary})
	case reply.Verdict == event.Obsolete && t.Origin() == event.FromRepair:
		return park(t, event.StageWaiting, event.StageBuild, &event.Reason{Code: event.CodeCheckObsolete, Message: reply.Summary})
	case reply.Verdict == event.GaveUp:
		return s.escalate(t, &event.Reason{Code: event.CodeGaveUp, Message: "the builder gave up: " + reply.Summary})
	case len(result.Leaks) > 0:
		return s.escalate(t, LeakReason(result.Leaks))
	case len(conflicts) > 0:
		return s.escalate(t, &event.Reason{Code: event.CodeConflict, Message: "conflict markers remain in " + strings.Join(conflicts, ", ")})
	}
	return s.judgeClaim(t, step, result)
}

func (s *State) judgeCheck(t *Task, result *event.Result) event.Transition {
	failed := event.Blocking(result.Checks)
	obsolete := s.obsoleteChecks(t, failed)
	position := t.Position
	switch {
	case len(failed) == 0:
		return s.judgePassed(t, result)
	case s.stale(t) || s.index.nodes[t.node].unusable > 0:
		// What it was built on is being replaced, so the failure may not be its own.
		return event.Transition{To: position}
	case len(obsolete) > 0:
		return askToWaive(t, obsolete)
	case t.Moved:
		why := checkFailure(failed[0])
		why.Code, why.Message = event.CodeBaseChanged, why.Message+" after a dependency changed"
		return s.rework(t, position, why)
	}
	why := checkFailure(failed[0])
	if t.Built != nil && t.Built.Fault != nil {
		why.Message += " after the builder timed out"
	}
	return s.escalate(t, why)
}

func checkFailure(run event.CheckRun) *event.Reason {
	switch run.Outcome {
	case event.CouldNotRun:
		return &event.Reason{Code: event.CodeCheckNotRun, Message: fmt.Sprintf("`%s` could not run", run.Command)}
	case event.RanNoTest:
		return &event.Reason{Code: event.CodeCheckFailed, Message: fmt.Sprintf("`%s` ran no test", run.Command)}
	}
	return &event.Reason{Code: event.CodeCheckFailed, Message: fmt.Sprintf("`%s` failed", run.Command)}
}

// judgeVerdict serves the reviewer and the spec maintainer, which share one bound on rounds.
func (s *State) judgeVerdict(t *Task, kind event.StepKind, result *event.Result) event.Transition {
	position, verdict := t.Position, result.Reply.Verdict
	who, code := "the reviewer", event.CodeChangesRequested
	if kind == event.StepUpkeep {
		who, code = "the spec maintainer", event.CodeSpecObjection
	}
	switch {
	case result.Fault != nil:
		return missed(t, who, result.Fault.Message)
	case kind == event.StepReview && verdict == event.Approved:
		position.Approved = true
	case kind == event.StepUpkeep && (verdict == event.SpecUpdated || verdict == event.SpecUnchanged):
		position.Upkept = true
	case verdict == event.ChangesRequested:
		why := &event.Reason{Code: code, Message: strings.TrimSuffix(who+" asked for changes: "+result.Reply.Summary, ": ")}
		if position.Round >= s.policy().Rounds {
			return s.escalate(t, why)
		}
		position.Round++
		return s.rework(t, position, why)
	default:
		return missed(t, who, cmp.Or(result.Reply.Summary, "its answer held none"))
	}
	position.Misses = 0
	return to(position, s.afterCheck(t, position))
}

// missed asks again for a verdict. A stronger builder would not help, so no rung is used.
func missed(t *Task, who, detail string) event.Transition {
	why := &event.Reason{Code: event.CodeNoVerdict, Message: fmt.Sprintf("%s gave no verdict: %s", who, detail)}
	position := t.Position
	if position.Misses++; position.Misses >= maxMisses {
		return park(t, event.StageFailed, t.Stage, why)
	}
	return event.Transition{To: position, Why: why}
}

// judgeGate sends back the batch's first task when the fault is known to be
// its own. A batch that failed together is halved by the next gate step.
func (s *State) judgeGate(step *event.Step, done *event.StepFinished) {
	result := &done.Result
	failed := event.Blocking(result.Checks)
	var why *event.Reason
	switch {
	case len(result.Landings) > 1, len(result.Landings) == 1 && len(failed) == 0:
		return
	case len(result.Leaks) > 0:
		why = leakAtGate(result.Leaks)
	case len(result.Conflicts) > 0:
		why = conflict("the branch at the gate", result.Conflicts)
	case len(failed) > 0:
		why = checkFailure(failed[0])
		why.Code, why.Message = event.CodeGateFailed, why.Message+" at the gate, on top of the work that has landed since"
	default:
		why = &event.Reason{Code: event.CodeHookRejected, Message: "a git hook rejected the commit at the gate: " + result.Hook}
	}
	t := s.byID[step.Batch[0]]
	position := t.Position
	if position.Rejections++; position.Rejections >= maxRejections {
		s.decide(done, t, s.escalate(t, why))
		return
	}
	s.decide(done, t, s.rework(t, position, why))
}

// raiseProposals puts the landed tasks' edits of the spec before a person.
func (s *State) raiseProposals(done *event.StepFinished) {
	for _, t := range s.branch.landing {
		for _, edit := range t.proposals {
			title := fmt.Sprintf("Change %s as %s proposes", s.policy().Spec, t.ID)
			done.Added = append(done.Added, Proposal(s.NewID(event.FromProposal, len(done.Added)), title, edit))
		}
	}
}
