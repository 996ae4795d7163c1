package pull

import (
	"context"
	"sync"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/step"
)

// commons are the jobs and the budget that the runs of a series share.
type commons struct {
	agents, checks chan struct{}
	budgetUSD      float64

	mu       sync.Mutex
	spentUSD float64
}

func newCommons(policy *event.Policy, spentUSD float64) *commons {
	return &commons{
		agents: make(chan struct{}, policy.Jobs), checks: make(chan struct{}, policy.CheckJobs),
		budgetUSD: policy.RunBudgetUSD, spentUSD: spentUSD,
	}
}

// spend books a cost, and gives the total.
func (c *commons) spend(usd float64) float64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spentUSD += usd
	return c.spentUSD
}

func (c *commons) share(own engine.Executor) engine.Executor { return sharer{c, own} }

// sharer is one run's executor, held to the commons.
type sharer struct {
	*commons
	own engine.Executor
}

// Perform waits for a free job, and starts no call past the budget.
func (s sharer) Perform(ctx context.Context, job step.Job) event.Result {
	if core.TypeOf(job.Kind).Takes == core.TakesNothing {
		return s.own.Perform(ctx, job)
	}
	slots, perform := s.checks, s.own.Perform
	if job.Call != nil {
		slots, perform = s.agents, s.call
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return perform(ctx, job)
	case <-ctx.Done():
		return event.Result{Interrupted: true}
	}
}

func (s sharer) call(ctx context.Context, job step.Job) event.Result {
	spent := s.spend(0)
	if fault := core.BudgetFault(spent, s.budgetUSD); fault != nil {
		return event.Result{Fault: fault}
	}
	left := s.budgetUSD - spent
	if brief := job.Brief; s.budgetUSD > 0 && brief != nil {
		brief.BudgetUSD = min(brief.BudgetUSD, left)
	}
	result := s.own.Perform(ctx, job)
	fault := core.BudgetFault(s.spend(result.Usage.CostUSD), s.budgetUSD)
	// A call that the budget cut short must not use a rung.
	if fault != nil && result.Fault != nil && result.Fault.Class == event.WorkFault && result.Usage.CostUSD >= left {
		result.Fault = fault
	}
	return result
}
