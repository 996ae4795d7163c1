package core

import (
	"fmt"
	"hash/fnv"
	"time"

	"pawl/internal/event"
)

const (
	maxRestarts = 5
	// maxPauses bounds one agent's pauses in a row: some hours of back-off.
	maxPauses = 300

	firstBackoff, lastBackoff = time.Second, time.Minute
)

// judgeFault settles a step that gave no answer through no fault of the work.
// None of these uses a rung. It reports false if the result is still to be judged.
func (s *State) judgeFault(step *event.Step, t *Task, done *event.StepFinished, now time.Time) bool {
	fault := done.Result.Fault
	if fault == nil && !done.Result.Interrupted {
		return false
	}
	again := &event.Again{Restarts: s.trackOf(step).Again.Restarts}
	switch {
	case done.Result.Interrupted:
	case fault.Class == event.SetupFault:
		done.Hold = fault.Reason()
	case fault.Class == event.ProviderFault && step.Call != nil:
		s.pause(step, done, now)
	case fault.Class == event.WorkFault && step.Call != nil:
		if !s.cutShortByBudget(t, done.Result.Usage) {
			return false
		}
	case again.Restarts < maxRestarts:
		again.NotBefore = now.Add(backoff(step, again.Restarts))
		again.Restarts++
	case t == nil:
		done.Hold, again.Restarts = fault.Reason(), 0
	default:
		why := fault.Reason()
		why.Message = fmt.Sprintf("%s (restarted %d times)", why.Message, maxRestarts)
		s.decide(done, t, park(t, event.StageFailed, t.Stage, why))
		return true
	}
	done.Again = again
	return true
}

// cutShortByBudget reports whether a call used up what it was allowed to spend.
func (s *State) cutShortByBudget(t *Task, usage event.Usage) bool {
	allowed := s.allowance(t)
	return allowed != 0 && usage.CostUSD > 0 && usage.CostUSD >= allowed
}

func (s *State) pause(step *event.Step, done *event.StepFinished, now time.Time) {
	fault, agent := done.Result.Fault, step.Call.Rung.Agent
	pause := s.Pauses[agent]
	// Calls that were under way together meet one outage, and count once.
	if !pause.Until.After(now) {
		pause.Until = now.Add(backoff(step, pause.Streak))
		pause.Streak++
	}
	if fault.ResetAt.After(pause.Until) {
		pause.Until = fault.ResetAt
	}
	pause.Agent, pause.Why = agent, *fault.Reason()
	if pause.Streak >= maxPauses {
		pause.Streak = 0
		done.Hold = fault.Reason()
		done.Hold.Fix = "check the network and the provider's status, then run `pawl resume`"
	}
	done.Pause = &pause
}

// backoff doubles from one second to a minute, with full jitter. The jitter
// comes from the key, so that the core stays free of randomness.
func backoff(step *event.Step, failures int) time.Duration {
	ceiling := min(firstBackoff<<min(failures, 6), lastBackoff)
	jitter := fnv.New64a()
	_, _ = fmt.Fprint(jitter, step.Send, step.Key)
	return 1 + time.Duration(jitter.Sum64()%uint64(ceiling))
}
