package session

import (
	"context"
	"fmt"

	"pawl/internal/event"
	"pawl/internal/gitid"
)

// TakeIn brings a commit of a remote's branch through the gate, and with it any
// edits to the plan. Call it within Do. Commits that people added to the run's
// own branch are followed where they can be, and then audited.
func (s *Session) TakeIn(ctx context.Context, branch gitid.Branch, name string, commit gitid.Rev) error {
	defer s.Repo.HoldOffGC(ctx)()
	state := s.State
	own := branch == state.Run.Branch
	follows, err := s.Repo.IsAncestor(ctx, state.Tip.Commit, commit.Commit)
	if err != nil {
		return err
	}
	u := update{tree: commit.Tree, fact: &event.BranchMoved{Tip: commit}}
	if !own || !follows {
		if u, err = s.bringIn(ctx, state, commit); err != nil {
			return err
		}
	}
	if merge, ok := u.fact.(*event.TaskAdded); ok {
		merge.Title = fmt.Sprintf("Merge %s into %s", name, state.Run.Branch)
		merge.To.Approved = merge.To.Approved && !own
	}
	loaded, err := LoadPlan(s.Repo.FS(ctx, u.tree), s.planIn(ctx, &state.Run, u.tree), state.Run.Tag, s.Settings)
	if err != nil {
		return err
	}
	carryOver(loaded.narrowed(state.Run.Unit).Plan, state, false)
	facts, err := s.admit(ctx, u)
	if err != nil {
		return err
	}
	s.Engine.Plan = loaded.Plan
	if planned := loaded.Fact(s.Settings); !state.Describes(planned) {
		facts = append(facts, planned)
	}
	s.Record(facts...)
	return nil
}

// Tell gives the user a notice.
func (s *Session) Tell(text string) { s.notice(text) }
