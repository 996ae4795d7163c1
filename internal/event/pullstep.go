package event

import (
	"time"

	"pawl/internal/gitid"
)

// StepPull reads or changes the run's pull request. Its PullAction says how.
const StepPull StepKind = "pull"

// PullAction is what a pull step does. Each is safe to repeat, or looks first whether it has happened.
type PullAction string

// The actions that read, then those that bring work to the run, then those that change the remote.
const (
	// PullGlance asks only whether a person has merged it, before any more work is paid for.
	PullGlance PullAction = "glance"
	// PullLook reads a whole PullView at once.
	PullLook PullAction = "look"
	// PullWatch reads the view again part by part, one request a poll, until it differs or time is up.
	PullWatch PullAction = "watch"

	// PullTakeBase and PullTakeHead take in the new commits of the remote's base, and of its copy of the run branch.
	PullTakeBase PullAction = "take_base"
	PullTakeHead PullAction = "take_head"
	// PullFeedback words comments and failed checks as a task.
	PullFeedback PullAction = "feedback"

	PullPush     PullAction = "push"
	PullCreate   PullAction = "create"
	PullDescribe PullAction = "describe"
	PullReply    PullAction = "reply"
	PullMerge    PullAction = "merge"

	// PullDone is no step: pawl's part is done.
	PullDone PullAction = "done"
)

// Feedback is the text of a task that answers what was said of a pull request.
type Feedback struct {
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	// Answers holds the ids of its comments, and CIFailure of the commit if it has failed checks.
	Answers []string `json:"answers"`
}

// CIFailure is the id by which feedback answers the failed checks of a commit.
func CIFailure(commit gitid.Commit) string { return "ci:" + string(commit) }

// PullView is all that decisions need to know of the remote. It holds no comment's text, and nothing at all of
// people without write access.
type PullView struct {
	Head gitid.Commit `json:"head,omitempty"`
	Base gitid.Branch `json:"base,omitempty"`
	// Open is false for one that is merged, or closed without that.
	Open   bool `json:"open,omitempty"`
	Merged bool `json:"merged,omitempty"`
	// Mergeable and Conflicts are both false while the forge has yet to work it out.
	Mergeable bool `json:"mergeable,omitempty"`
	Conflicts bool `json:"conflicts,omitempty"`
	// Blocked is set while the base's rules are not met.
	Blocked bool      `json:"blocked,omitempty"`
	Updated time.Time `json:"updated,omitzero"`

	// HasBase and HasHead say that the run's tip holds the remote's base, and the pull request's head.
	HasBase bool `json:"has_base,omitempty"`
	HasHead bool `json:"has_head,omitempty"`

	CI CI `json:"ci,omitzero"`
	// CIWithheld is set if the forge has CI for the pull request that it will not start unasked.
	CIWithheld bool `json:"ci_withheld,omitempty"`

	// Reviews are those with a verdict, oldest first.
	Reviews []PullReview `json:"reviews,omitempty"`
	// Requests are the ids of the comments that ask for something, and Comments counts all that was said.
	Requests []string `json:"requests,omitempty"`
	Comments int      `json:"comments,omitempty"`
}

// PullReview is a verdict of someone with write access.
type PullReview struct {
	Author  string       `json:"author"`
	Verdict Verdict      `json:"verdict"`
	Commit  gitid.Commit `json:"commit,omitempty"`
}

// CI sums up the checks of the pushed commit.
type CI struct {
	// Digest stands for the commit, and the name and state of each check.
	Digest string `json:"digest,omitempty"`
	// Checks counts them all. Halted are those that were cancelled or want a person.
	Checks  int `json:"checks,omitempty"`
	Pending int `json:"pending,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Halted  int `json:"halted,omitempty"`
	// Unpassed names those three kinds, and Missing the required checks that have not reported, each in a phrase.
	Unpassed string `json:"unpassed,omitempty"`
	Missing  string `json:"missing,omitempty"`
	// Native is set if any check is of the forge's own CI.
	Native bool `json:"native,omitempty"`
}
