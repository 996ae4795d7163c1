package core

import (
	"slices"
	"strings"
	"time"

	"pawl/internal/event"
)

// The rehearsal tries the set-up, the checks and the hooks on the tip, before anything is spent.
func init() {
	stepTypes[event.StepRehearsal] = StepType{
		Takes: TakesCheckSlot, input: (*State).rehearsalInput, output: outputAs[RehearsalOutput],
	}
}

// RehearsalOutput is how the checks went before any work.
type RehearsalOutput struct{ CheckRuns }

// Rehearsal is what is tried in a workspace before any model is paid, besides the set-up and the hooks.
type Rehearsal struct {
	// Checks are those that every task must pass. They must pass now if Required is set.
	Checks   CheckList `json:"checks,omitempty"`
	Required bool      `json:"required,omitempty"`
	// Suite holds the project's other test commands. They may fail, unless the workspace is to blame.
	Suite []string `json:"suite,omitempty"`
	// Yes is set if the user wants to go on past all but a plain fault of the set-up.
	Yes bool `json:"yes,omitempty"`
	// Task is the first to be committed, as far as its commit's subject needs it. It is zero before there is a plan.
	Task Entry `json:"task,omitzero"`
}

// RehearsalOf gives the rehearsal of a run with this policy.
func RehearsalOf(policy *event.Policy, yes bool) Rehearsal {
	r := Rehearsal{Checks: policy.TaskChecks, Yes: yes}
	if len(policy.Baseline) > 0 {
		r.Checks, r.Required = policy.Baseline, true
	}
	r.Suite = without(policy.Suite, r.Checks)
	return r
}

func (s *State) rehearsalInput(*event.Step, time.Time) event.Payload {
	r := RehearsalOf(s.policy(), s.Opened.Flags.Yes)
	for _, t := range s.Tasks {
		if t.Origin() == event.FromPlan && !t.Over() {
			r.Task = Entry{Task: t.ID, Title: t.Title, Group: t.Group}
			break
		}
	}
	return event.Pack(&r)
}

// rehearses reports whether a run has anything to try before it spends.
func rehearses(policy *event.Policy) bool { return policy.Rehearse || len(policy.Baseline) > 0 }

// needsRehearsal reports whether the rehearsal is due. Nothing else starts until it has passed.
func (s *State) needsRehearsal() bool {
	if s.branch.rehearsed || !rehearses(s.policy()) || s.index.open == 0 || s.Opened.ExtrasOnly {
		return false
	}
	// A merge goes first: it may bring the mend, and its gate runs the same checks.
	if s.index.merges > 0 {
		return false
	}
	built := func(t *Task) bool { return !t.Kind().GoesFirst }
	return s.branch.newChecks || !slices.ContainsFunc(s.Landed, built)
}

// rehearsalStands reports whether an unfinished rehearsal is to be sent again, which a merge makes out of date.
func (s *State) rehearsalStands(policy *event.Policy) bool {
	return rehearses(policy) && !slices.ContainsFunc(s.Tasks, (*Task).merging)
}

func (out *RehearsalOutput) judge(_ *State, end stepEnd) {
	if failed := out.Failed(); len(failed) > 0 {
		end.done.Hold = BaselineFailure(failed[0], "pawl resume")
	}
}

func (out *RehearsalOutput) apply(s *State, _ stepEnd) { s.branch.rehearsed = len(out.Failed()) == 0 }

// BaselineFailure explains a check of every task that fails before any work, for no reason that lies in the workspace.
// The fix ends with the command goOn.
func BaselineFailure(failed event.CheckRun, goOn string) *event.Reason {
	message := checkFailure(failed).Message + " on the branch as it stands, so every task would fail it. " +
		"pawl found nothing in your checkout that makes it pass.\n" + failed.Output
	return &event.Reason{
		Code:    event.CodeBaselineFailed,
		Message: strings.TrimSpace(message),
		Fix: "if the plan makes it pass, run `" + goOn + " --yes`; if not, choose checks that pass with " +
			"`pawl config set checks.task '[COMMAND]'`, or commit the code that they need, then run `" + goOn + "`",
	}
}
