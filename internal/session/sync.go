package session

import (
	"cmp"
	"context"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/format"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/step"
)

// update is how the run branch will look once it has the starting branch's new commits.
type update struct {
	tree gitid.Tree
	plan *Loaded
	// fact brings them in: a BranchMoved, a TaskAdded, or nil if there are none.
	fact event.Fact
}

// sync works out the update. It changes nothing.
func (s *Session) sync(ctx context.Context, o *opening) (u update, err error) {
	state := s.journal.State
	start, err := s.startOf(ctx, &state.Run, s.at)
	if err != nil {
		return u, err
	}
	u.tree = state.Tip.Tree
	behind := !start.IsZero() && start != state.Tip && start != state.Run.Base
	if behind {
		has, err := s.Repo.IsAncestor(ctx, start.Commit, state.Tip.Commit)
		if behind = !has; err != nil {
			return u, err
		}
	}
	if behind {
		if u, err = s.bringIn(ctx, state, start); err != nil {
			return u, err
		}
	}
	if u.tree, err = s.withWork(ctx, u.tree, state.Arriving(event.FromIntake)); err != nil {
		return u, err
	}
	var loadErr error
	planPath := s.planIn(ctx, &state.Run, cmp.Or(start.Tree, u.tree))
	u.plan, loadErr = LoadPlan(s.Repo.FS(ctx, u.tree), planPath, state.Run.Tag, s.Settings)
	if state.Run.From == s.at.branch && !o.ExtrasOnly {
		if err := s.checkCommitted(o, u.plan); err != nil {
			return u, err
		}
	}
	return u, loadErr
}

func (s *Session) bringIn(ctx context.Context, state *core.State, start gitid.Rev) (update, error) {
	if len(state.Landed) == 0 {
		// With nothing of its own on it, the branch simply follows, even an amended commit.
		follows, err := s.Repo.IsAncestor(ctx, state.Tip.Commit, start.Commit)
		if err != nil || follows || state.Tip == state.Run.Base {
			return update{tree: start.Tree, fact: &event.BranchMoved{Tip: start}}, err
		}
	}
	for _, t := range state.Tasks {
		if t.Origin() == event.FromMerge && t.Added.Parent == start.Commit && !t.Over() && t.Added.Work.Base == state.Tip {
			return update{tree: t.Added.Work.Head.Tree}, nil
		}
	}
	tree, conflicts, err := s.Repo.MergeCommits(ctx, state.Tip.Commit, start.Commit)
	if err != nil {
		return update{}, Refuse("%s cannot be merged into %s: %v", state.Run.From, state.Run.Branch, err)
	}
	if tree, conflicts, err = s.mergePlan(ctx, state, start, tree, conflicts); err != nil {
		return update{}, err
	}
	if tree, err = (step.Conflicted{Landed: state.Tip.Tree, Incoming: start.Tree, Merged: tree, Paths: conflicts}).Marked(ctx, s.Repo); err != nil {
		return update{}, err
	}
	merged, err := s.Repo.Commit(tree, "Merge of "+start.Commit.Short(), state.Tip.Commit, start.Commit)
	if err != nil {
		return update{}, err
	}
	merge := state.Merge(start.Commit, event.Change{Base: state.Tip, Head: merged}, conflicts)
	pulls := s.Settings.PullRequests
	upstream := git.Upstream{Repo: s.Repo, Name: pulls.Remote}
	merge.InBase, err = upstream.Had(ctx, cmp.Or(pulls.Base, state.Run.From), start.Commit)
	return update{tree: tree, fact: merge}, err
}

// mergePlan settles the plan's own files, which never go to a builder: where
// the starting branch changed one, its text stands, and gets this run's marks again.
func (s *Session) mergePlan(ctx context.Context, state *core.State, start gitid.Rev, tree gitid.Tree, conflicts []string) (gitid.Tree, []string, error) {
	planPath := s.planIn(ctx, &state.Run, start.Tree)
	options := format.Options{Tag: state.Run.Tag, Inline: s.Settings.Tasks}
	files := s.planFiles(ctx, state.Tip.Tree, s.planIn(ctx, &state.Run, state.Tip.Tree), options)
	if planPath != state.Run.Plan {
		files = slices.Concat(files, s.planFiles(ctx, start.Tree, planPath, options))
	}
	// What differs from the starting branch, and is not as this run left it, was changed there too.
	changes, err := s.Repo.Diff(ctx, tree, start.Tree)
	if err != nil {
		return "", nil, err
	}
	theirs := map[string]git.Entry{}
	for _, change := range changes {
		if !step.InPlan(files, change.Path) {
			continue
		}
		ours, err := s.Repo.Lookup(ctx, state.Tip.Tree, change.Path)
		if err != nil {
			return "", nil, err
		} else if ours != change.Old || slices.Contains(conflicts, change.Path) {
			theirs[change.Path] = change.New
		}
	}
	conflicts = slices.DeleteFunc(conflicts, func(name string) bool { return step.InPlan(files, name) })
	if tree, err = s.Repo.Put(ctx, tree, theirs); err != nil {
		return "", nil, err
	}
	fsys := s.Repo.FS(ctx, tree)
	merged, problems := format.Load(fsys, planPath, options)
	if merged == nil {
		return "", nil, problems
	}
	marks, err := format.Record(fsys, merged, slices.DeleteFunc(state.Progress(), func(done plan.Progress) bool {
		landed, _ := state.Task(done.Task)
		listed := merged.Find(done.Task)
		// A unit's own marks are in another file than its last task's.
		return listed == nil || listed.Done && (done.Group == nil || len(theirs) == 0) || listed.Title != landed.Title
	}))
	if err != nil {
		return "", nil, err
	}
	tree, err = s.Repo.WriteFiles(ctx, tree, marks)
	return tree, conflicts, err
}

// planFiles gives the Files of the plan in a tree, or its whole path if it cannot be read there.
func (s *Session) planFiles(ctx context.Context, tree gitid.Tree, planPath string, options format.Options) []string {
	if p, _ := format.Load(s.Repo.FS(ctx, tree), planPath, options); p != nil {
		return p.Files
	}
	return []string{planPath, planPath + "/"}
}

// admit makes git ready for the update, and gives the facts that record it.
func (s *Session) admit(ctx context.Context, u update) ([]event.Fact, error) {
	state := s.journal.State
	switch fact := u.fact.(type) {
	case *event.BranchMoved:
		return []event.Fact{fact}, s.Repo.SwapRef(ctx, state.Run.Branch.Ref(), state.Tip.Commit, fact.Tip.Commit)
	case *event.TaskAdded:
		return []event.Fact{fact}, s.keep(ctx, state, fact.Work.Head.Commit)
	}
	return nil, nil
}

// keep protects from git's garbage collector a commit that the ledger is about to name.
func (p *Project) keep(ctx context.Context, state *core.State, commit gitid.Commit) error {
	return p.Repo.SetRef(ctx, step.Refs(state.Run.Run).Kept(commit), commit)
}
