package engine

import (
	"context"
	"sync"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/step"
)

// Share is the jobs and the budget that several runs have between them, as the units of a series do.
type Share struct {
	slots     map[core.Resource]chan struct{}
	budgetUSD float64

	mu       sync.Mutex
	spentUSD float64
}

// NewShare gives the share of a policy, of whose budget some may be spent already.
func NewShare(policy *event.Policy, spentUSD float64) *Share {
	return &Share{
		slots: map[core.Resource]chan struct{}{
			core.TakesAgent:     make(chan struct{}, policy.Jobs),
			core.TakesCheckSlot: make(chan struct{}, policy.CheckJobs),
		},
		budgetUSD: policy.RunBudgetUSD, spentUSD: spentUSD,
	}
}

// Limit holds one run's executor to the share.
func (s *Share) Limit(own Executor) Executor { return limited{s, own} }

// spend books a cost, and gives the total.
func (s *Share) spend(usd float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spentUSD += usd
	return s.spentUSD
}

type limited struct {
	*Share
	own Executor
}

// Perform waits for a free slot, and starts no call past the budget.
func (l limited) Perform(ctx context.Context, job step.Job) event.Result {
	if slots, takes := l.slots[core.TypeOf(job.Kind).Takes]; takes {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			return event.Result{Interrupted: true}
		}
	}
	if job.Call == nil {
		return l.own.Perform(ctx, job)
	}
	return l.call(ctx, job)
}

func (l limited) call(ctx context.Context, job step.Job) event.Result {
	spent := l.spend(0)
	if fault := core.BudgetFault(spent, l.budgetUSD); fault != nil {
		return event.Result{Fault: fault}
	}
	left := l.budgetUSD - spent
	if brief := job.Brief; l.budgetUSD > 0 && brief != nil {
		brief.BudgetUSD = min(brief.BudgetUSD, left)
	}
	result := l.own.Perform(ctx, job)
	fault := core.BudgetFault(l.spend(result.Usage.CostUSD), l.budgetUSD)
	// A call that the budget cut short must not use a rung.
	if fault != nil && result.Fault != nil && result.Fault.Class == event.WorkFault && result.Usage.CostUSD >= left {
		result.Fault = fault
	}
	return result
}
