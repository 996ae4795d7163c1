package runner

import (
	"cmp"
	"context"
	"fmt"

	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/loader"
	"pawl/internal/plan"
)

// TakeIn implements engine.Host. It brings a commit of a remote's branch through the gate, and with it any edits to
// the plan. Commits that people added to the run's own branch are followed where they can be, and then audited.
func (s *Session) TakeIn(ctx context.Context, incoming engine.Incoming) (*plan.Plan, error) {
	defer s.Repo.HoldOffGC(ctx)()
	state := s.State
	source := event.SourceBase
	switch {
	case incoming.Branch == state.Run.Branch:
		source = event.SourceBranch
	case state.Run.Unit != "":
		source = event.SourceStart
	}
	u, err := s.updateFrom(ctx, source, incoming.Commit)
	if err != nil {
		return nil, err
	}
	if merge, ok := u.fact.(*event.TaskAdded); ok {
		merge.Title = fmt.Sprintf("Merge %s/%s into %s", s.upstream().Name, incoming.Branch, state.Run.Branch)
		merge.To.Approved = merge.To.Approved && source != event.SourceBranch
	}
	loaded, err := loader.Load(s.Repo.FS(ctx, u.tree), s.PlanIn(ctx, &state.Run, u.tree), state.Run.Tag, s.Settings)
	if err != nil {
		return nil, err
	}
	facts, err := s.admit(ctx, u)
	if err != nil {
		return nil, err
	}
	loader.CarryOver(loaded.Narrowed(state.Run.Unit).Plan, state, false)
	facts = append(facts, state.ChangePlan(loaded.Fact(s.Settings))...)
	s.Record(facts...)
	return loaded.Plan, nil
}

// updateFrom gives the update for a remote's commit. It is a rebase wherever a merge would bring back a dropped commit.
func (s *Session) updateFrom(ctx context.Context, source event.Source, commit gitid.Rev) (update, error) {
	state := s.State
	start, _, err := s.Repo.Resolve(ctx, string(state.Start))
	if err != nil {
		return update{}, err
	}
	if source == event.SourceBranch {
		if follows, err := s.Repo.IsAncestor(ctx, state.Tip.Commit, commit.Commit); err != nil || follows {
			return update{tree: commit.Tree, fact: &event.BranchMoved{Tip: commit}}, err
		}
		stale, err := s.liesOnReplaced(ctx, commit.Commit)
		if err != nil {
			return update{}, err
		}
		if stale {
			return s.rebase(ctx, state, start, commit.Commit)
		}
		return s.bringIn(ctx, state, commit, source)
	}
	kept, err := s.Repo.IsAncestor(ctx, cmp.Or(state.TakenFromBase(), commit.Commit), commit.Commit)
	switch {
	case err != nil:
		return update{}, err
	case kept:
		return s.bringIn(ctx, state, commit, source)
	case source == event.SourceStart:
		return s.rebase(ctx, state, commit)
	}
	// The base is merged anew once the rebase has left out its earlier merges.
	return s.rebase(ctx, state, start)
}

// liesOnReplaced reports whether a commit would bring back any that a rebase has replaced.
func (s *Session) liesOnReplaced(ctx context.Context, commit gitid.Commit) (bool, error) {
	tip := []gitid.Commit{s.State.Tip.Commit}
	missing, err := s.Repo.Picks(ctx, commit, tip)
	if err != nil {
		return false, err
	}
	fresh, err := s.Repo.Picks(ctx, commit, append(tip, s.State.Replaced...))
	return len(fresh) < len(missing), err
}
