package core

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"pawl/internal/event"
	"pawl/internal/intake"
	"pawl/internal/plan"
)

const (
	// maxQuestionRounds is how often a planner may ask before it must propose.
	maxQuestionRounds = 8
	// maxProblems bounds what goes back to a planner at one time.
	maxProblems = 20
)

// Draft reports whether the run has no task yet: it exists only for its intake.
func (s *State) Draft() bool { return s.Intake != nil && len(s.Tasks) == 0 }

// NextIntake names the intake that would be opened now.
func (s *State) NextIntake() plan.TaskID {
	return plan.TaskID(fmt.Sprintf("%s:%d", event.FromIntake, s.intakes+1))
}

// Arriving lists the tasks of an origin that have yet to land.
func (s *State) Arriving(origin event.Origin) (tasks []*Task) {
	for _, t := range s.Tasks {
		if t.Origin() == origin && !t.Over() {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// landedWork reports whether anything but a plan has landed.
func (s *State) landedWork() bool {
	return slices.ContainsFunc(s.Landed, func(t *Task) bool { return t.Origin() != event.FromIntake })
}

func (s *State) applyIntake(e event.Event) {
	switch fact := e.Fact.(type) {
	case *event.IntakeOpened:
		s.Intake, s.intakes = &intake.State{IntakeOpened: *fact}, s.intakes+1
	case *event.PlannerAnswered:
		s.Usage = s.Usage.Plus(fact.Result.Usage)
		s.noteCooldown(s.Intake.Flight, &fact.StepFinished, e.Time)
	case *event.Decision:
		if fact.Added != nil {
			s.add(fact.Added, e.Time)
		}
		if fact.Trail != nil {
			s.trails[fact.Trail.Unit] = fact.Trail
		}
	}
	s.Intake.Apply(e.Fact)
}

// trailsOf gives the trail of each planned task that a step is about.
func (s *State) trailsOf(step *event.Step) (trails []event.Trail) {
	if len(s.trails) == 0 {
		return nil
	}
	for _, id := range append([]plan.TaskID{step.Task}, step.Batch...) {
		if t, ok := s.byID[id]; ok && s.trails[t.Group] != nil {
			trail := *s.trails[t.Group]
			trail.Task, trail.Title = t.ID, t.Title
			trails = append(trails, trail)
		}
	}
	return trails
}

// PlannerBudget gives what a planner's call may spend, 0 for no cap; or else why none may start.
func (s *State) PlannerBudget() (usd float64, held *event.Reason) {
	if s.runOverBudget() {
		return 0, s.budgetSpent()
	}
	return max(0, s.policy().RunBudgetUSD-s.Usage.CostUSD), nil
}

// PlannerStep gives the open intake's next call, and the time before which it
// may not start. Each unusable answer takes the planner one rung up.
func (s *State) PlannerStep(planner plan.AgentName, now time.Time) (event.Step, time.Time) {
	in := s.Intake
	call := &event.Call{Role: event.Planner, Action: event.Intake, Attempt: in.Misses + 1, Round: in.Rounds + 1}
	if in.More {
		call.Action = event.TaskDiscovery
	}
	notBefore := in.Again.NotBefore
	rung, awake := s.awakeRung(s.ownRung(planner, call.Attempt), call.Attempt, now)
	if call.Rung = rung; !awake {
		call.Rung = s.ownRung(planner, call.Attempt)
		notBefore = s.restsUntil(call.Rung)
	}
	fields := canonical(nil).text(string(s.Run.Run)).text(string(call.Action)).text(string(in.At.Tree)).text(string(in.ID)).text(in.Instruction).number(in.Turn)
	key := event.Key(fmt.Sprintf("%x", sha256.Sum256(fields)))
	return event.Step{Key: key, Kind: event.StepPlan, Task: in.ID, Send: in.Send, At: in.At, Call: call}, notBefore
}

// JudgePlanner decides what follows from the call in flight. examine gives what
// to offer the person after a proposal, or else its problems.
func (s *State) JudgePlanner(result event.Result, examine func(*event.Proposal) (*event.Proposal, []string), now time.Time) *event.PlannerAnswered {
	in, reply := s.Intake, &result.Reply
	done := &event.PlannerAnswered{StepFinished: event.StepFinished{Key: in.Flight.Key, Result: result}}
	switch {
	case result.Interrupted || result.Fault != nil && result.Fault.Class != event.WorkFault:
		s.judgePlannerFault(&done.StepFinished, now)
	case result.Fault != nil:
		done.Problems = []string{result.Fault.Message}
	case reply.Verdict == event.ProposedTasks:
		done.Offer, done.Problems = examine(reply.Proposal)
	case reply.Verdict == event.NoVerdict:
		done.Problems = []string{cmp.Or(reply.Summary, "the answer held no reply")}
	case in.Rounds >= maxQuestionRounds:
		done.Problems = []string{"no more questions will be answered; propose tasks, and say in notes what you assumed"}
	}
	s.judgeQuota(in.Flight, &done.StepFinished, now)
	if done.Problems = done.Problems[:min(len(done.Problems), maxProblems)]; len(done.Problems) > 0 && in.Misses+1 >= maxMisses {
		done.Hold = &event.Reason{
			Code:    event.CodeBadProposal,
			Message: fmt.Sprintf("the planner gave no usable plan in %d tries:\n- %s", maxMisses, strings.Join(done.Problems, "\n- ")),
			Fix:     "`pawl resume` tries again, and another `pawl plan` starts over",
		}
	}
	return done
}

// judgePlannerFault has the key sent again, as for any other role.
func (s *State) judgePlannerFault(done *event.StepFinished, now time.Time) {
	step, fault := s.Intake.Flight, done.Result.Fault
	done.Again = &event.Again{Restarts: s.Intake.Again.Restarts}
	switch {
	case done.Result.Interrupted:
	case fault.Class == event.SetupFault:
		done.Hold = fault.Reason()
	case fault.Class == event.ProviderFault:
		s.coolDown(step, done, now)
	case done.Again.Restarts < maxRestarts:
		done.Again.NotBefore = now.Add(backoff(step, done.Again.Restarts))
		done.Again.Restarts++
	default:
		done.Again.Restarts = 0
		done.Hold = &event.Reason{
			Code: fault.Code, Message: fmt.Sprintf("%s (restarted %d times)", fault.Message, maxRestarts), Fix: "run `pawl doctor`, then `pawl resume`",
		}
	}
}
