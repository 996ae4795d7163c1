package forge

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"pawl/internal/gitid"
)

// unsent is a review that its author is still writing. Only their own token is shown it.
const unsent = "PENDING"

func (g *gitHub) Remarks(ctx context.Context, number int) ([]Remark, error) {
	reviews, err := collect(g.api.PullRequests.ListReviewsIter(ctx, g.owner, g.name, number, new(fullPages())))
	if err != nil {
		return nil, classify(err)
	}
	lineOptions := &github.PullRequestListCommentsOptions{ListOptions: fullPages()}
	onLines, err := collect(g.api.PullRequests.ListCommentsIter(ctx, g.owner, g.name, number, lineOptions))
	if err != nil {
		return nil, classify(err)
	}
	wholeOptions := &github.IssueListCommentsOptions{ListOptions: fullPages()}
	onWhole, err := collect(g.api.Issues.ListCommentsIter(ctx, g.owner, g.name, number, wholeOptions))
	if err != nil {
		return nil, classify(err)
	}
	var remarks []Remark
	drafts := map[int64]bool{}
	for _, review := range reviews {
		if review.GetState() == unsent {
			drafts[review.GetID()] = true
		} else {
			remarks = append(remarks, reviewOf(review))
		}
	}
	onLines = slices.DeleteFunc(onLines, func(c *github.PullRequestComment) bool {
		return drafts[c.GetPullRequestReviewID()]
	})
	remarks = slices.Concat(remarks, lineComments(onLines), conversation(onWhole))
	for i := range remarks {
		if remarks[i].Writer, err = g.mayWrite(ctx, remarks[i].Author); err != nil {
			return nil, err
		}
	}
	return remarks, nil
}

func reviewOf(r *github.PullRequestReview) Remark {
	remark := Remark{
		ID: fmt.Sprint("review:", r.GetID()), Author: r.GetUser().GetLogin(), Text: r.GetBody(),
		Commit: gitid.Commit(r.GetCommitID()),
	}
	if r.GetState() != "COMMENTED" {
		remark.Verdict = Verdict(r.GetState())
	}
	return remark
}

// lineComments gives each reply its thread. GitHub lists them oldest first, and a reply names its thread's first.
func lineComments(comments []*github.PullRequestComment) (remarks []Remark) {
	threads := map[int64][]Remark{}
	for _, c := range comments {
		first := cmp.Or(c.GetInReplyTo(), c.GetID())
		remark := Remark{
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
func conversation(comments []*github.IssueComment) (remarks []Remark) {
	earlier := map[string]Remark{}
	for _, c := range comments {
		remark := Remark{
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
func (g *gitHub) mayWrite(ctx context.Context, login string) (bool, error) {
	if known, asked := g.writers.Load(login); asked || login == "" {
		return known == true, nil
	}
	level, _, err := g.api.Repositories.GetPermissionLevel(ctx, g.owner, g.name, login)
	if err != nil && !notFound(err) {
		return false, classify(err)
	}
	writes := level.GetPermission() == "write" || level.GetPermission() == "admin"
	g.writers.Store(login, writes)
	return writes, nil
}
