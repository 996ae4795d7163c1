package engine

import (
	"context"
	"testing"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/step"
)

type executorFunc func(step.Job) event.Result

func (f executorFunc) Perform(_ context.Context, job step.Job) event.Result { return f(job) }

func build(budgetUSD float64) step.Job {
	return step.Job{Job: core.Job{Step: event.Step{Kind: event.StepBuild, Call: &event.Call{}}, Brief: &core.Brief{BudgetUSD: budgetUSD}}}
}

func TestOneRunsCallKeepsAnothersWaiting(t *testing.T) {
	shared := NewShare(&event.Policy{Jobs: 1, CheckJobs: 1}, 0)
	other := shared.Limit(executorFunc(func(step.Job) event.Result { return event.Result{} }))
	ended, end := context.WithCancel(t.Context())
	end()
	shared.Limit(executorFunc(func(step.Job) event.Result {
		if !other.Perform(ended, build(0)).Interrupted {
			t.Error("a second call ran beside the first")
		}
		if other.Perform(t.Context(), step.Job{Job: core.Job{Step: event.Step{Kind: event.StepCheck}}}).Interrupted {
			t.Error("a check did not run beside the call")
		}
		return event.Result{}
	})).Perform(t.Context(), build(0))
}

func TestACallThatTheSharedBudgetCutsShortUsesNoRung(t *testing.T) {
	shared := NewShare(&event.Policy{Jobs: 1, RunBudgetUSD: 10}, 7)
	result := shared.Limit(executorFunc(func(job step.Job) event.Result {
		return event.Result{Usage: event.Usage{CostUSD: job.Brief.BudgetUSD}, Fault: &event.Fault{Class: event.WorkFault}}
	})).Perform(t.Context(), build(10))
	if result.Usage.CostUSD != 3 || result.Fault.Class != event.SetupFault || result.Fault.Code != event.CodeRunBudget {
		t.Errorf("spent $%v, with fault %+v", result.Usage.CostUSD, *result.Fault)
	}
}
