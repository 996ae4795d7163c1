package runner

import (
	"cmp"
	"context"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/loader"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/source"
	"pawl/internal/step"
)

// update is how the run branch will look once it has the starting branch's new commits.
type update struct {
	tree gitid.Tree
	plan *loader.Loaded
	// fact brings them in: a BranchMoved, a BranchRebased, a TaskAdded, or nil if there are none.
	fact event.Fact
}

// sync works out the update. It changes nothing.
func (s *Session) sync(ctx context.Context, o *opening) (u update, err error) {
	state := s.journal.State
	start, err := runs.StartOf(ctx, s.Project, &state.Run, s.at)
	if err != nil {
		return u, err
	}
	if u, err = s.catchUp(ctx, state, start); err != nil {
		return u, err
	}
	if u.tree, err = s.WithWork(ctx, u.tree, state.Arriving(event.FromPlanning)); err != nil {
		return u, err
	}
	var loadErr error
	planPath := s.PlanInMerged(ctx, &state.Run, u.tree, start.Tree)
	u.plan, loadErr = loader.Load(s.Repo.FS(ctx, u.tree), planPath, state.Run.Tag, s.Settings)
	if state.Run.From == s.at.Branch && !o.ExtrasOnly {
		if err := s.checkCommitted(o, u.plan); err != nil {
			return u, err
		}
	}
	return u, loadErr
}

// catchUp gives the update for the starting branch as it is now, which is the zero Rev if it is gone.
func (s *Session) catchUp(ctx context.Context, state *core.State, start gitid.Rev) (update, error) {
	rewritten, err := s.rewritten(ctx, state, start)
	if err != nil {
		return update{}, err
	}
	if rewritten {
		return s.rebase(ctx, state, start)
	}
	u, has := update{tree: state.Tip.Tree}, true
	if !start.IsZero() && start != state.Run.Base {
		if has, err = s.Repo.IsAncestor(ctx, start.Commit, state.Tip.Commit); err != nil {
			return u, err
		}
	}
	if !has {
		if u, err = s.bringIn(ctx, state, start, event.SourceStart); err != nil {
			return u, err
		}
	}
	if edits := planEditsOf(state.Replays()); len(edits) > 0 {
		files := s.planFiles(ctx, u.tree, s.PlanIn(ctx, &state.Run, u.tree), s.planOptions(&state.Run))
		u.tree, err = withPlanEdits(ctx, s.Project, u.tree, files, edits)
	}
	return u, err
}

// bringIn gives the update that merges a commit into the run branch.
func (s *Session) bringIn(
	ctx context.Context, state *core.State, start gitid.Rev, source event.Source,
) (update, error) {
	if len(state.Landed) == 0 {
		// With nothing of its own on it, the branch simply follows.
		follows, err := s.Repo.IsAncestor(ctx, state.Tip.Commit, start.Commit)
		if err != nil || follows {
			return update{tree: start.Tree, fact: &event.BranchMoved{Tip: start, Source: source}}, err
		}
	}
	for _, t := range state.Arriving(event.FromMerge) {
		if t.Added.Parent == start.Commit && t.Added.Work.Base == state.Tip {
			return update{tree: t.Added.Work.Head.Tree}, nil
		}
	}
	tree, conflicts, err := s.Repo.MergeCommits(ctx, state.Tip.Commit, start.Commit)
	if err != nil {
		return update{}, project.Refuse("%s cannot be merged into %s: %v", state.Run.From, state.Run.Branch, err)
	}
	if tree, conflicts, err = s.mergePlan(ctx, state, start, tree, conflicts); err != nil {
		return update{}, err
	}
	conflicted := step.Conflicted{Landed: state.Tip.Tree, Incoming: start.Tree, Merged: tree, Paths: conflicts}
	if tree, err = conflicted.Marked(ctx, s.Repo); err != nil {
		return update{}, err
	}
	merged, err := s.Repo.Commit(tree, "Merge of "+start.Commit.Short(), state.Tip.Commit, start.Commit)
	if err != nil {
		return update{}, err
	}
	merge := state.Merge(start.Commit, event.Change{Base: state.Tip, Head: merged}, conflicts)
	merge.Source = source
	merge.InBase, err = s.upstream().Had(ctx, cmp.Or(s.Settings.PullRequests.Base, state.Run.From), start.Commit)
	return update{tree: tree, fact: merge}, err
}

func (s *Session) upstream() *git.Upstream {
	return &git.Upstream{Repo: s.Repo, Name: s.Settings.PullRequests.Remote}
}

func (s *Session) planOptions(run *event.RunStarted) source.Options {
	return source.Options{Tag: run.Tag, Inline: s.Settings.Tasks}
}

// planFiles gives the Files of the plan in a tree, or its whole path if it cannot be read there.
func (s *Session) planFiles(ctx context.Context, tree gitid.Tree, planPath string, options source.Options) []string {
	if p, _ := source.Load(s.Repo.FS(ctx, tree), planPath, options); p != nil {
		return p.Files
	}
	return []string{planPath, planPath + "/"}
}

// admit makes git ready for the update, and gives the facts that are yet to be recorded.
func (s *Session) admit(ctx context.Context, u update) ([]event.Fact, error) {
	state := s.journal.State
	switch fact := u.fact.(type) {
	case *event.BranchMoved:
		return []event.Fact{fact}, s.Repo.SwapRef(ctx, state.Run.Branch.Ref(), state.Tip.Commit, fact.Tip.Commit)
	case *event.BranchRebased:
		return nil, s.startAgain(ctx, fact)
	case *event.TaskAdded:
		return []event.Fact{fact}, s.Keep(ctx, state, fact.Work.Head.Commit)
	}
	return nil, nil
}
