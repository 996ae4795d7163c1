package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pawl/internal/agent"
	"pawl/internal/core"
	"pawl/internal/core/dialog"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/prompt"
	"pawl/internal/steer"
	"pawl/internal/step"
	"pawl/internal/view"
)

const (
	// maxWidened keeps a planner's answer within the size of a reply.
	maxWidened = 1000
	// Bounds on the text of a plan's tasks in a prompt. The planner can read the rest.
	maxQuotedBytes, maxQuotedTaskBytes = 100 << 10, 2 << 10
)

// StalledError is returned when the planner cannot go on without a person.
type StalledError struct{ event.Reason }

func (e *StalledError) Error() string { return e.Message }

// Consult makes one call of the planner, and records what came of it.
func (pl *Planning) Consult(ctx context.Context) error {
	s := pl.session
	budget, held := pl.State.PlannerBudget()
	if pl.State.PlannerCall() == nil {
		if held != nil {
			return &StalledError{*held}
		}
		if err := pl.rehearse(ctx); err != nil {
			return err
		}
		if err := pl.startCall(ctx); err != nil {
			return err
		}
	}
	call := pl.State.PlannerCall()
	s.notice(fmt.Sprintf("Asking the planner (%s)…", call.Call.Rung))
	job := step.Job{Job: core.Job{Step: *call, Run: pl.State.Run}, Question: pl.question(budget)}
	result, receipt := engine.Perform(ctx, pl.run, s.Performer, job)

	// What was paid for is recorded even after an interrupt.
	interrupted, ctx := ctx.Err(), context.WithoutCancel(ctx)
	var failed error
	answer := pl.State.JudgePlanner(result, func(proposal *event.Proposal) (offer *event.Proposal, problems []string) {
		offer, problems, failed = pl.examine(ctx, proposal)
		return offer, problems
	}, time.Now().Round(0))
	if answer.Receipt = receipt; failed != nil {
		return failed
	}
	if err := errors.Join(pl.record(ctx, steer.Planned{Answered: answer}), interrupted); err != nil {
		return err
	} else if answer.Hold != nil {
		return &StalledError{*answer.Hold}
	} else if setback := view.PlannerSetback(answer); setback != "" {
		s.notice(setback)
	}
	return nil
}

// startCall waits out any pause, and records the intent to call.
func (pl *Planning) startCall(ctx context.Context) error {
	s := pl.session
	next, notBefore := pl.State.NextPlannerCall(s.Settings.Roles.Planner, time.Now())
	// Short naps keep to the clock after the machine has slept.
	for time.Until(notBefore) > 0 {
		select {
		case <-time.After(min(time.Until(notBefore), time.Minute)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if pl.State.Planning.Heard {
		if err := s.Performer.Forget(next.Key); err != nil {
			return err
		}
	}
	return pl.record(ctx, steer.Planned{Asked: &event.PlannerAsked{Step: next}})
}

func (pl *Planning) question(budgetUSD float64) *step.Question {
	in := pl.State.Planning
	question := &step.Question{Template: prompt.Plan, Restarts: pl.State.PlannerRestarts(), BudgetUSD: budgetUSD, Planning: prompt.Planning{
		Instruction: in.Instruction, Chosen: in.Chosen, Settled: slices.Concat(in.Clarifications, in.Resolutions),
		Planned: pl.planned(), DefaultChecks: pl.ground.Checks, Problems: in.Problems, Rejected: in.Rejected,
	}}
	question.Planned = question.Planned[:min(len(question.Planned), maxWidened)]
	for i := range question.Planned {
		question.Planned[i].Body = agent.Clip(question.Planned[i].Body, min(maxQuotedTaskBytes, maxQuotedBytes/len(question.Planned)))
	}
	if in.More {
		question.Offered = in.Offer
	}
	if in.Widen {
		question.Template = prompt.Widen
	}
	return question
}

// examine gives what to offer after a proposal, or else what the planner must mend.
func (pl *Planning) examine(ctx context.Context, proposal *event.Proposal) (offer *event.Proposal, problems []string, err error) {
	in := *pl.State.Planning
	if in.Widen {
		_, problems = dialog.Dependencies(pl.ground.Plan, proposal)
		offer = &event.Proposal{Tasks: proposal.Tasks, Notes: proposal.Notes}
	} else {
		ground := pl.ground
		ground.Files = pl.session.Repo.FS(ctx, in.At.Tree)
		offer, problems = in.Examine(proposal, &ground)
	}
	if len(problems) > 0 {
		return nil, problems, nil
	}
	// The last word is that of the reader which the run will use.
	in.Offer, in.Picked = offer, nil
	_, err = pl.draft(ctx, &in)
	if unreadable, ok := errors.AsType[plan.Problems](err); ok {
		return nil, dialog.Messages(unreadable), nil
	}
	return offer, nil, err
}
