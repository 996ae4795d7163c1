package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/go-github/v93/github"

	"pawl/internal/gitid"
)

// unsent is a review that its author is still writing. Only their own token is shown it.
const unsent Verdict = "PENDING"

func (g *gitHub) Remarks(ctx context.Context, number int) (remarks []Remark, err error) {
	pulls, drafts := g.api.PullRequests, map[int64]bool{}
	err = gather(&remarks, pulls.ListReviewsIter(ctx, g.owner, g.name, number, new(fullPages())), func(r *github.PullRequestReview) Remark {
		drafts[r.GetID()] = Verdict(r.GetState()) == unsent
		return reviewOf(r)
	})
	if err != nil {
		return nil, err
	}
	onLines := pulls.ListCommentsIter(ctx, g.owner, g.name, number, &github.PullRequestListCommentsOptions{ListOptions: fullPages()})
	if err := gather(&remarks, onLines, func(c *github.PullRequestComment) Remark {
		if drafts[c.GetPullRequestReviewID()] {
			return Remark{Verdict: unsent}
		}
		return Remark{
			ID: fmt.Sprint("line:", c.GetID()), Author: c.GetUser().GetLogin(), Text: c.GetBody(),
			Path: c.GetPath(), Line: cmp.Or(c.GetLine(), c.GetOriginalLine()),
		}
	}); err != nil {
		return nil, err
	}
	onWhole := g.api.Issues.ListCommentsIter(ctx, g.owner, g.name, number, &github.IssueListCommentsOptions{ListOptions: fullPages()})
	if err := gather(&remarks, onWhole, func(c *github.IssueComment) Remark {
		return Remark{ID: fmt.Sprint("comment:", c.GetID()), Author: c.GetUser().GetLogin(), Text: c.GetBody()}
	}); err != nil {
		return nil, err
	}
	remarks = slices.DeleteFunc(remarks, func(r Remark) bool { return r.Verdict == unsent })
	for i := range remarks {
		if remarks[i].Writer, err = g.mayWrite(ctx, remarks[i].Author); err != nil {
			return nil, err
		}
	}
	return remarks, nil
}

func reviewOf(r *github.PullRequestReview) Remark {
	remark := Remark{ID: fmt.Sprint("review:", r.GetID()), Author: r.GetUser().GetLogin(), Text: r.GetBody(), Commit: gitid.Commit(r.GetCommitID())}
	if r.GetState() != "COMMENTED" {
		remark.Verdict = Verdict(r.GetState())
	}
	return remark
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
