package catchup

import (
	"cmp"
	"context"
	"fmt"

	"pawl/internal/event"
	"pawl/internal/gitid"
)

// WithRemote gives the update for a commit of one of the remote's branches. Commits that people added to the run's own
// branch are followed where they can be, and then audited.
func (b *Branch) WithRemote(ctx context.Context, branch gitid.Branch, commit gitid.Rev) (Update, error) {
	run := &b.State.Run
	source := event.SourceBase
	switch {
	case branch == run.Branch:
		source = event.SourceBranch
	case run.Unit != "":
		source = event.SourceStart
	}
	u, err := b.withRemote(ctx, source, commit)
	if merge, ok := u.Fact.(*event.TaskAdded); ok {
		merge.Title = fmt.Sprintf("Merge %s/%s into %s", b.upstream().Name, branch, run.Branch)
		merge.To.Approved = merge.To.Approved && source != event.SourceBranch
	}
	return u, err
}

// withRemote rebases wherever a merge would bring back a commit that was dropped.
func (b *Branch) withRemote(ctx context.Context, source event.Source, commit gitid.Rev) (Update, error) {
	start, _, err := b.Repo.Resolve(ctx, string(b.State.Start))
	if err != nil {
		return Update{}, err
	}
	if source == event.SourceBranch {
		if follows, err := b.Repo.IsAncestor(ctx, b.State.Tip.Commit, commit.Commit); err != nil || follows {
			return Update{Tree: commit.Tree, Fact: &event.BranchMoved{Tip: commit}}, err
		}
		stale, err := b.liesOnReplaced(ctx, commit.Commit)
		if err != nil {
			return Update{}, err
		}
		if stale {
			return b.rebase(ctx, start, commit.Commit)
		}
		return b.Merging(ctx, commit, source)
	}
	kept, err := b.Repo.IsAncestor(ctx, cmp.Or(b.State.TakenFromBase(), commit.Commit), commit.Commit)
	switch {
	case err != nil:
		return Update{}, err
	case kept:
		return b.Merging(ctx, commit, source)
	case source == event.SourceStart:
		return b.rebase(ctx, commit)
	}
	// The base is merged anew once the rebase has left out its earlier merges.
	return b.rebase(ctx, start)
}

// liesOnReplaced reports whether a commit would bring back any that a rebase has replaced.
func (b *Branch) liesOnReplaced(ctx context.Context, commit gitid.Commit) (bool, error) {
	tip := []gitid.Commit{b.State.Tip.Commit}
	missing, err := b.Repo.Picks(ctx, commit, tip)
	if err != nil {
		return false, err
	}
	fresh, err := b.Repo.Picks(ctx, commit, append(tip, b.State.Replaced...))
	return len(fresh) < len(missing), err
}
