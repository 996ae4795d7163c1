package event

import (
	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// Result is what came of a step.
type Result struct {
	// Interrupted is set when pawl stopped the step itself.
	Interrupted bool   `json:"interrupted,omitempty"`
	Fault       *Fault `json:"fault,omitempty"`
	// Worker names the machine, where it was not this one.
	Worker string `json:"worker,omitempty"`
	// Slot is the workspace's number, from 1.
	Slot int `json:"slot,omitempty"`

	Reply Reply  `json:"reply,omitzero"`
	Usage Usage  `json:"usage,omitzero"`
	Model string `json:"model,omitempty"`
	// Windows say how much of its subscription the agent has used.
	Windows []Window `json:"windows,omitempty"`

	// Work is the task's change after a build, a move or a rejection at the gate.
	Work Change `json:"work,omitzero"`
	// Changed lists the first of the paths in Work.
	Changed []string `json:"changed,omitempty"`
	// Conflicts are the paths in Work that hold conflict markers.
	Conflicts []string `json:"conflicts,omitempty"`
	// Leaks are the secrets in Work, or in the commit that the gate made of it.
	Leaks []Leak `json:"leaks,omitempty"`
	// Dropped are the protected paths whose edits were undone.
	Dropped []string `json:"dropped,omitempty"`
	// Ignored lists the first of the paths that a builder wrote and that are not in Work, as git does not track them.
	Ignored []IgnoredPath `json:"ignored,omitempty"`
	// Flags are what pawl noticed about the change, for the reviewer and the summary.
	Flags []string `json:"flags,omitempty"`
	// Unstackable is set when a move's layers conflict among themselves.
	Unstackable bool `json:"unstackable,omitempty"`

	SpecEdit SpecEdit `json:"spec_edit,omitzero"`
	// Proposal is an edit of the spec that only a person may accept.
	Proposal Change `json:"proposal,omitzero"`

	Checks []CheckRun `json:"checks,omitempty"`

	// Landings are the commits that the gate made from the start of its batch.
	// They may land unless a check failed.
	Landings []Landing `json:"landings,omitempty"`
	// Hook is the output of a hook that rejected the batch's first task.
	Hook string `json:"hook,omitempty"`

	// MessageIDs and Artifacts go to the receipt and stay out of the ledger.
	MessageIDs []string   `json:"message_ids,omitempty"`
	Artifacts  []Artifact `json:"artifacts,omitempty"`
}

// IgnoredPath is a file or folder that no commit takes.
type IgnoredPath struct {
	Path string `json:"path"`
	// Rule is the ignore rule that hides it. It is empty for a path in a submodule.
	Rule string `json:"rule,omitempty"`
}

// CheckOutcome is how a check ended. Only Passed is a pass.
type CheckOutcome string

// The outcomes of a check.
const (
	Passed      CheckOutcome = "passed"
	Failed      CheckOutcome = "failed"
	CouldNotRun CheckOutcome = "could_not_run"
	// RanNoTest is a task's own check that exited 0 without running a test.
	RanNoTest CheckOutcome = "ran_no_test"
)

// CheckRun is one run of one check.
type CheckRun struct {
	Command string       `json:"command"`
	Outcome CheckOutcome `json:"outcome"`
	// Output is the start and the end of what it printed.
	Output string `json:"output,omitempty"`
	// Slot is the number of the workspace that it ran in.
	Slot int `json:"slot,omitempty"`
	// NoTests is set when a check of the whole project passed without running a test.
	NoTests bool `json:"no_tests,omitempty"`
	// Flaky is set when it passed only on a second run.
	Flaky bool `json:"flaky,omitempty"`
	// FailedBefore is set when it passes, and was seen to fail without the change.
	FailedBefore bool `json:"failed_before,omitempty"`
	// Inherited is set for another task's check that fails without this change
	// too, and in the audit for an older check that failed at the run's start.
	Inherited bool `json:"inherited,omitempty"`
	// Culprit is the first commit on which the audit saw it fail.
	Culprit     gitid.Commit `json:"culprit,omitempty"`
	CulpritTask plan.TaskID  `json:"culprit_task,omitempty"`
}

// Blocks reports whether the run counts against the change.
func (c CheckRun) Blocks() bool { return c.Outcome != Passed && !c.Inherited }

// Blocking gives the runs that count against the change.
func Blocking(runs []CheckRun) []CheckRun {
	var blocking []CheckRun
	for _, run := range runs {
		if run.Blocks() {
			blocking = append(blocking, run)
		}
	}
	return blocking
}
