package core

// OverBudget reports whether the task may start no further agent call.
func (s *State) OverBudget(t *Task) bool {
	return spent(t.Usage.CostUSD, s.policy().TaskBudgetUSD)
}

func (s *State) runOverBudget() bool { return spent(s.Usage.CostUSD, s.policy().RunBudgetUSD) }

// spent allows for the rounding of sums of cents.
func spent(cost, budget float64) bool { return budget > 0 && cost >= budget-1e-9 }

// allowance is what the next call for a task may spend, or 0 for no cap. The planner's calls have no task.
func (s *State) allowance(t *Task) (usd float64) {
	policy := s.policy()
	if policy.RunBudgetUSD > 0 {
		usd = policy.RunBudgetUSD - s.Usage.CostUSD
	}
	if t == nil || policy.TaskBudgetUSD <= 0 {
		return usd
	}
	if left := policy.TaskBudgetUSD - t.Usage.CostUSD; usd == 0 || left < usd {
		return left
	}
	return usd
}
