package event

import "pawl/internal/gitid"

// Source says whose commit a merge brings in.
type Source string

// The sources. A ledger may also name none.
const (
	// SourceStart is the starting branch, which for the run of one unit is the remote's base.
	SourceStart Source = "start"
	// SourceBase is the remote's base, beside a local starting branch.
	SourceBase Source = "base"
	// SourceBranch is the remote's copy of the run branch, to which people have pushed.
	SourceBranch Source = "branch"
)

// BranchRebased says that the run branch starts again from another commit, because it held commits that the starting
// branch has lost. It is recorded before the branch moves.
type BranchRebased struct {
	Onto gitid.Rev `json:"onto"`
	// Plan is the plan's path there.
	Plan string `json:"plan"`
	// Replaced is the tip until now, followed by any other commit whose work the replays hold.
	Replaced []gitid.Commit `json:"replaced"`
	// Replays go through the gate in this order, before all other work.
	Replays []Replay `json:"replays,omitempty"`

	Decided
}

// Replay is one commit on its way back to the branch.
type Replay struct {
	Transition
	Work Change `json:"work"`
	// Added is set if the run has no task for the commit yet.
	Added *TaskAdded `json:"added,omitempty"`
}

// Type names the fact.
func (*BranchRebased) Type() Type { return "branch.rebased" }
