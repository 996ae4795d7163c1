package core

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// maxPauses bounds one agent's pauses in a row: some hours of back-off.
const maxPauses = 300

// pauseKey tells apart the pauses that can hold at the same time.
type pauseKey struct {
	agent plan.AgentName
	model string
	quota bool
}

func keyOfPause(pause event.Pause) pauseKey {
	return pauseKey{agent: pause.Agent, model: pause.Model, quota: pause.Why.Code == event.CodeQuota}
}

func (k pauseKey) covers(rung plan.Rung) bool {
	return k.agent == rung.Agent && strings.Contains(rung.Model, k.model)
}

// Resting lists the pauses that have not ended, by agent and model.
func (s *State) Resting(now time.Time) []event.Pause {
	var current []event.Pause
	for _, pause := range s.pauses {
		if pause.Until.After(now) {
			current = append(current, pause)
		}
	}
	slices.SortFunc(current, func(a, b event.Pause) int {
		return cmp.Or(cmp.Compare(a.Who(), b.Who()), b.Until.Compare(a.Until), cmp.Compare(a.Why.Code, b.Why.Code))
	})
	return current
}

// restsUntil gives the time from which no pause keeps a call off the rung.
func (s *State) restsUntil(rung plan.Rung) time.Time {
	var until time.Time
	for key, pause := range s.pauses {
		if key.covers(rung) && pause.Until.After(until) {
			until = pause.Until
		}
	}
	return until
}

// pause rests the agent, or the one model, that its provider has refused.
func (s *State) pause(step *event.Step, done *event.StepFinished, now time.Time) {
	fault, rung := done.Result.Fault, step.Call.Rung
	key := pauseKey{agent: rung.Agent, model: fault.Model}
	if !key.covers(rung) {
		// The rung reaches that model under another name, and must not be sent again at once.
		key.model = ""
	}
	pause := s.pauses[key]
	// Calls that were under way together meet one outage, and count once.
	if !pause.Until.After(now) {
		pause.Until = now.Add(backoff(step, pause.Streak))
		pause.Streak++
	}
	if fault.ResetAt.After(pause.Until) {
		pause.Until = fault.ResetAt
	}
	pause.Agent, pause.Model, pause.Why = key.agent, key.model, *fault.Reason()
	if pause.Streak >= maxPauses {
		pause.Streak = 0
		done.Hold = fault.Reason()
		done.Hold.Fix = "check the network and the provider's status, then run `pawl resume`"
	}
	done.Pause = &pause
}

// judgeQuota rests the call's agent if it reported that a window is used up to
// the quota. A result carries one pause: the broadest, and of those the longest.
func (s *State) judgeQuota(step *event.Step, done *event.StepFinished, now time.Time) {
	for _, window := range done.Result.Windows {
		if !s.reachesQuota(window.Used) || !window.ResetAt.After(now) {
			continue
		}
		pause := s.quotaPause(step.Call.Rung.Agent, window)
		known := !pause.Until.After(s.pauses[keyOfPause(pause)].Until)
		if !known && (done.Pause == nil || outweighs(pause, *done.Pause)) {
			done.Pause = &pause
		}
	}
}

func (s *State) reachesQuota(used float64) bool {
	return s.policy().Quota > 0 && used >= s.policy().Quota
}

func (s *State) quotaPause(agent plan.AgentName, window event.Window) event.Pause {
	return event.Pause{
		Agent: agent, Model: window.Model, Until: window.ResetAt, Used: window.Used,
		Why: event.Reason{
			Code: event.CodeQuota,
			Message: fmt.Sprintf("%.0f%% of its %s window is used, which reaches budget.quota",
				100*window.Used, strings.ReplaceAll(window.Name, "_", "-")),
			Fix: "to go on sooner, raise budget.quota in pawl.yaml, stop the run and resume it",
		},
	}
}

func outweighs(a, b event.Pause) bool {
	if (a.Model == "") != (b.Model == "") {
		return a.Model == ""
	}
	return !a.Until.Before(b.Until)
}

// notePause rests the call's agent, or notes that it answers again.
func (s *State) notePause(step *event.Step, done *event.StepFinished, now time.Time) {
	if done.Pause != nil {
		s.pauses[keyOfPause(*done.Pause)] = *done.Pause
		return
	}
	if step.Call == nil || done.Result.Fault != nil || done.Result.Interrupted {
		return
	}
	// An answer ends the streak, but not a pause that began after this call did.
	maps.DeleteFunc(s.pauses, func(key pauseKey, pause event.Pause) bool {
		return key.covers(step.Call.Rung) && !pause.Until.After(now)
	})
}

// liftPauses ends the pauses for a quota that has since been raised. With retry
// it also ends the providers' own, since a person may have changed the login.
func (s *State) liftPauses(retry bool) {
	maps.DeleteFunc(s.pauses, func(key pauseKey, pause event.Pause) bool {
		if key.quota {
			return !s.reachesQuota(pause.Used)
		}
		return retry
	})
}
