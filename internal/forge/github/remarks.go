package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/gitid"
)

// unsent is a review that its author is still writing. Only their own token is shown it.
const unsent = "PENDING"

func (r *repository) Remarks(ctx context.Context, number int) ([]forge.Remark, error) {
	reviews, err := collect(r.api.PullRequests.ListReviewsIter(ctx, r.owner, r.name, number, new(fullPages())))
	if err != nil {
		return nil, classify(err)
	}
	lineOptions := &rest.PullRequestListCommentsOptions{ListOptions: fullPages()}
	onLines, err := collect(r.api.PullRequests.ListCommentsIter(ctx, r.owner, r.name, number, lineOptions))
	if err != nil {
		return nil, classify(err)
	}
	wholeOptions := &rest.IssueListCommentsOptions{ListOptions: fullPages()}
	onWhole, err := collect(r.api.Issues.ListCommentsIter(ctx, r.owner, r.name, number, wholeOptions))
	if err != nil {
		return nil, classify(err)
	}
	var remarks []forge.Remark
	drafts := map[int64]bool{}
	for _, review := range reviews {
		if review.GetState() == unsent {
			drafts[review.GetID()] = true
		} else {
			remarks = append(remarks, reviewOf(review))
		}
	}
	onLines = slices.DeleteFunc(onLines, func(c *rest.PullRequestComment) bool {
		return drafts[c.GetPullRequestReviewID()]
	})
	remarks = slices.Concat(remarks, lineComments(onLines), conversation(onWhole))
	for i := range remarks {
		if remarks[i].Writer, err = r.mayWrite(ctx, remarks[i].Author); err != nil {
			return nil, err
		}
	}
	return remarks, nil
}

func reviewOf(r *rest.PullRequestReview) forge.Remark {
	remark := forge.Remark{
		ID: fmt.Sprint("review:", r.GetID()), Author: r.GetUser().GetLogin(), Text: r.GetBody(),
		Commit: gitid.Commit(r.GetCommitID()),
	}
	switch r.GetState() {
	case "APPROVED":
		remark.Verdict = event.Approved
	case "CHANGES_REQUESTED":
		remark.Verdict = event.ChangesRequested
	case "DISMISSED":
		remark.Verdict = event.Dismissed
	}
	return remark
}

// lineComments gives each reply its thread. GitHub lists them oldest first, and a reply names its thread's first.
func lineComments(comments []*rest.PullRequestComment) (remarks []forge.Remark) {
	threads := map[int64][]forge.Remark{}
	for _, c := range comments {
		first := cmp.Or(c.GetInReplyTo(), c.GetID())
		remark := forge.Remark{
			ID: fmt.Sprint("line:", c.GetID()), Author: c.GetUser().GetLogin(), Text: c.GetBody(),
			Path: c.GetPath(), Line: cmp.Or(c.GetLine(), c.GetOriginalLine()),
			Written: c.GetCreatedAt().Time, Edited: c.GetUpdatedAt().Time,
			Thread: slices.Clip(threads[first]),
		}
		threads[first] = append(threads[first], remark)
		remarks = append(remarks, remark)
	}
	return remarks
}

// reference matches a link to a comment, or a mention of a person.
var reference = regexp.MustCompile(`#issuecomment-\d+|\B@[\w-]+`)

// conversation reads the comments on the whole, which GitHub does not thread. One answers the comments that it links
// to, and the latest of each person whom it mentions.
func conversation(comments []*rest.IssueComment) (remarks []forge.Remark) {
	earlier := map[string]forge.Remark{}
	for _, c := range comments {
		remark := forge.Remark{
			ID: fmt.Sprint("comment:", c.GetID()), Author: c.GetUser().GetLogin(), Text: c.GetBody(),
			Written: c.GetCreatedAt().Time, Edited: c.GetUpdatedAt().Time,
		}
		for _, name := range reference.FindAllString(strings.ToLower(remark.Text), -1) {
			if answered, ok := earlier[name]; ok {
				remark.Thread = append(remark.Thread, answered)
			}
		}
		earlier[fmt.Sprint("#issuecomment-", c.GetID())] = remark
		earlier["@"+strings.TrimSuffix(strings.ToLower(remark.Author), "[bot]")] = remark
		remarks = append(remarks, remark)
	}
	return remarks
}

// mayWrite asks for the permission itself: a member or a collaborator may have read access only.
func (r *repository) mayWrite(ctx context.Context, login string) (bool, error) {
	if known, asked := r.writers.Load(login); asked || login == "" {
		return known == true, nil
	}
	level, _, err := r.api.Repositories.GetPermissionLevel(ctx, r.owner, r.name, login)
	if err != nil && !notFound(err) {
		return false, classify(err)
	}
	writes := level.GetPermission() == "write" || level.GetPermission() == "admin"
	r.writers.Store(login, writes)
	return writes, nil
}
