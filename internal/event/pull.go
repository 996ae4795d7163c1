package event

import (
	"time"

	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// PullMode says what gets a pull request. It is empty where nothing does.
type PullMode string

// The modes of --pr.
const (
	PullPerRun  PullMode = "run"
	PullPerUnit PullMode = "unit"
)

// PullStage is how far a pull request has come, in the words of a unit's orch_status.
type PullStage string

// The stages of a pull request.
const (
	PullOpen     PullStage = "pr_open"
	PullInReview PullStage = "in_review"
	PullMerging  PullStage = "merging"
	PullMerged   PullStage = "complete"
)

// PullEffect is something that pawl does to the remote.
type PullEffect string

// The effects. Each is safe to repeat, or looks first whether it has happened.
const (
	PullPush     PullEffect = "push"
	PullCreate   PullEffect = "create"
	PullDescribe PullEffect = "describe"
	PullReply    PullEffect = "reply"
	PullMerge    PullEffect = "merge"
)

// Dismissed is the verdict of a review on a pull request that no longer counts.
const Dismissed Verdict = "dismissed"

// Codes for a pull request that sends work back, or makes the run wait.
const (
	CodeFeedback       Code = "pr_feedback"
	CodeFeedbackLimit  Code = "pr_feedback_limit"
	CodePullClosed     Code = "pr_closed"
	CodePullRetargeted Code = "pr_other_base"
	CodePullUnapproved Code = "pr_not_approved"
	CodePullUnmerged   Code = "pr_not_merged"
	CodeCIFailed       Code = "ci_failed"
	CodeCIUnfinished   Code = "ci_unfinished"
	CodeCINotStarted   Code = "ci_not_started"
	CodeBaseBusy       Code = "base_keeps_moving"
	CodePushRefused    Code = "push_refused"
	CodeMergeRefused   Code = "merge_refused"
	CodeBadToken       Code = "bad_token"
)

// Pull is all that a run knows of its pull request. As a fact, it replaces what was known.
type Pull struct {
	Stage  PullStage `json:"stage,omitempty"`
	Number int       `json:"number,omitempty"`
	URL    string    `json:"url,omitempty"`
	// Intent is the effect that is about to start.
	Intent PullEffect `json:"intent,omitempty"`
	// Pushed is the commit on the remote's branch, and Described the one that the body tells of.
	Pushed    gitid.Commit `json:"pushed,omitempty"`
	PushedAt  time.Time    `json:"pushed_at,omitzero"`
	Described gitid.Commit `json:"described,omitempty"`
	// Replied lists the feedback that has had its comment.
	Replied []plan.TaskID `json:"replied,omitempty"`
	// HasCI is set once any commit has had a check, so that none at all is no longer green.
	HasCI bool `json:"has_ci,omitempty"`
	// Settled is a digest of the commit and its checks as they last stood still, which need not be waited for again.
	Settled string `json:"settled,omitempty"`
	// Waits is why a person is needed, until the run is next opened.
	Waits *Reason `json:"waits,omitempty"`
}

// Type names the fact.
func (*Pull) Type() Type { return "pull.changed" }

// Merged reports whether the pull request is in its base.
func (p *Pull) Merged() bool { return p.Stage == PullMerged }

// Outstanding reports whether the remote has work that is not known to be merged.
func (p *Pull) Outstanding() bool { return p.Pushed != "" && !p.Merged() }

// InSeries reports whether the run is a series of pull requests, or one unit of that.
func (r *RunStarted) InSeries() bool { return r.Series != "" }

// HeadsSeries reports whether the run builds nothing itself, and stands for its units' runs.
func (r *RunStarted) HeadsSeries() bool { return r.InSeries() && r.Unit == "" }
