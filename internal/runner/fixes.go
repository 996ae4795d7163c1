package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/safe"
	"pawl/internal/source"
	"pawl/internal/view"
)

// fixTitleRunes bounds the part of a finding that becomes its fix's title.
const fixTitleRunes = 60

// offerFixes proposes, at the end of a queue, the findings that reviewers let
// pass as new entries of its fixes. Each finding is offered once.
func (s *Session) offerFixes(ctx context.Context) error {
	state := s.State
	if s.Plan() == nil || !s.Plan().Traits.TakesFixes || !state.Finished() {
		return nil
	}
	fixes := unofferedFixes(state)
	if len(fixes) == 0 {
		return nil
	}
	files, err := source.AddFixes(s.Repo.FS(ctx, state.Tip.Tree), s.Plan(), fixes)
	if err != nil {
		s.notice(fmt.Sprintf("The reviewers' findings cannot be offered as fixes: %v", err))
		return nil
	} else if len(files) == 0 {
		return nil
	}
	defer s.Repo.HoldOffGC(ctx)()
	tree, err := s.Repo.WriteFiles(ctx, state.Tip.Tree, files)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("Add %s from review to fixes/", view.Count(len(fixes), "finding"))
	head, err := s.Repo.Commit(tree, title, state.Tip.Commit)
	if err != nil {
		return err
	}
	if err := s.Keep(ctx, state, head.Commit); err != nil {
		return err
	}
	offer := core.Proposal(state.NewID(event.FromProposal, 0), title, event.Change{Base: state.Tip, Head: head})
	offer.FindingsOf = state.LastLanding()
	return s.journal.Commit(&offer)
}

// unofferedFixes gives a task for each finding on an approval since the last
// offer. It gives none while that one is undecided, as the two would conflict.
func unofferedFixes(state *core.State) (fixes []plan.Task) {
	var offered event.LandingID
	for _, t := range state.Tasks {
		if !offersFixes(t) {
			continue
		} else if !t.Over() {
			return nil
		}
		offered = t.Added.FindingsOf
	}
	for _, t := range state.Landed {
		if t.Landings[0].ID <= offered || t.Reviewed.Verdict != event.Approved {
			continue
		}
		for _, finding := range t.Reviewed.Findings {
			fixes = append(fixes, fixFor(t, finding))
		}
	}
	return fixes
}

func offersFixes(t *core.Task) bool { return t.Added != nil && t.Added.FindingsOf > 0 }

func fixFor(t *core.Task, finding event.Finding) plan.Task {
	sentence, _, _ := strings.Cut(safe.Line(finding.Comment), ". ")
	title := []rune(strings.TrimSuffix(sentence, "."))
	if len(title) > fixTitleRunes {
		title = append(title[:fixTitleRunes], '…')
	}
	return plan.Task{
		Title: string(title),
		Body: fmt.Sprintf("## Task\nThe reviewer of %s (%s) approved it with this finding:\n\n> %s\n\n## Post-conditions\n- The finding no longer applies.\n",
			t.ID, t.Title, strings.ReplaceAll(strings.TrimSpace(finding.String()), "\n", "\n> ")),
	}
}

// GainedFixes reports whether approved fixes have landed in this session. They
// are tasks of the plan when the run is next opened.
func (s *Session) GainedFixes() bool {
	return slices.ContainsFunc(s.State.Landed, func(t *core.Task) bool { return offersFixes(t) && t.Finished.After(s.opened) })
}
