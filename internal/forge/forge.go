// Package forge is the host of pull requests. Every error of a Forge is an
// *event.Fault: a ProviderFault may pass, and a SetupFault needs a person.
package forge

import (
	"context"
	"time"

	"pawl/internal/config"
	"pawl/internal/gitid"
)

// Forge is one repository on the host.
type Forge interface {
	// Methods proves the token, and lists the ways of merging that the repository allows.
	Methods(ctx context.Context) ([]config.MergeMethod, error)
	// Tip gives a branch's newest commit, or "" if there is no such branch.
	Tip(ctx context.Context, branch gitid.Branch) (gitid.Commit, error)
	// Pulls lists the pull requests that a branch has had, newest first.
	Pulls(ctx context.Context, head gitid.Branch) ([]Pull, error)
	Pull(ctx context.Context, number int) (Pull, error)
	Create(ctx context.Context, head, base gitid.Branch, title, body string) (Pull, error)
	Describe(ctx context.Context, number int, body string) error
	// Remarks lists everything said on a pull request; its reviews come oldest first.
	Remarks(ctx context.Context, number int) ([]Remark, error)
	Comment(ctx context.Context, number int, body string) error
	Checks(ctx context.Context, commit gitid.Commit) ([]Check, error)
	// Log gives the end of what a check printed, or "" if that cannot be had.
	Log(ctx context.Context, check Check) string
	// Merge merges the pull request only if its head is still the given commit.
	Merge(ctx context.Context, number int, head gitid.Commit, method config.MergeMethod) error
}

// Pull is a pull request.
type Pull struct {
	Number int
	URL    string
	Head   gitid.Commit
	Base   gitid.Branch
	// Open is false for one that is merged, or closed without that.
	Open, Merged bool
	// Mergeable and Conflicts are both false while the host has yet to work it out.
	Mergeable, Conflicts bool
	Updated              time.Time
}

// Verdict is what a review decided; a comment has none.
type Verdict string

// The verdicts.
const (
	Approved         Verdict = "APPROVED"
	ChangesRequested Verdict = "CHANGES_REQUESTED"
	Dismissed        Verdict = "DISMISSED"
)

// Remark is a review, a comment on a line, or a comment on the whole.
type Remark struct {
	// ID is unique among a repository's remarks of all kinds.
	ID, Author, Text string
	// Writer is set if the author has write access to the repository.
	Writer bool
	// Verdict and Commit belong to a review, and Path and Line to a comment on a line.
	Verdict Verdict
	Commit  gitid.Commit
	Path    string
	Line    int
}

// CheckState is how a check stands.
type CheckState int

// The states, each outranking those before it.
const (
	Passed CheckState = iota
	// Halted is a check that was cancelled or wants a person, which no builder can mend.
	Halted
	Failed
	Pending
)

// Check is a check run or a commit status.
type Check struct {
	Name, Summary string
	State         CheckState
	// job is set for a job of GitHub Actions.
	job int64
}

type paceKey struct{}

// Paced gives a context in which wait is called before every HTTP request, each further page included.
func Paced(ctx context.Context, wait func(context.Context) error) context.Context {
	return context.WithValue(ctx, paceKey{}, wait)
}
