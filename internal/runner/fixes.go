package runner

import (
	"context"
	"fmt"

	"pawl/internal/phrase"
	"pawl/internal/source"
)

// offerFixes writes the fixes that the core wants to offer as new entries of the plan, if its format takes them.
func (s *Session) offerFixes(ctx context.Context) error {
	state := s.State
	fixes := state.FixesToOffer()
	if len(fixes) == 0 || !s.Plan().Traits.TakesFixes {
		return nil
	}
	files, err := source.AddFixes(s.Repo.FS(ctx, state.Tip.Tree), s.Plan(), fixes)
	if err != nil {
		s.Notice(fmt.Sprintf("The reviewers' findings cannot be offered as fixes: %v", err))
		return nil
	}
	if len(files) == 0 {
		return nil
	}
	defer s.Repo.HoldOffGC(ctx)()
	tree, err := s.Repo.WriteFiles(ctx, state.Tip.Tree, files)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("Add %s from review to fixes/", phrase.Count(len(fixes), "finding"))
	edit, err := s.Repo.Commit(tree, title, state.Tip.Commit)
	if err != nil {
		return err
	}
	if err := s.Keep(ctx, state, edit.Commit); err != nil {
		return err
	}
	return s.journal.Commit(state.OfferFixes(title, edit))
}

// GainedWork reports, after Drive, whether the plan has tasks that the run gets only by being opened again.
func (s *Session) GainedWork() bool { return s.State.GainedFixes(s.opened) }
