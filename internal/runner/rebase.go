package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/source"
	"pawl/internal/step"
)

// rewritten reports whether merging the starting branch, now at start, would bring back a commit that it has lost, or
// double one of the run's that it has a copy of.
func (s *Session) rewritten(ctx context.Context, state *core.State, start gitid.Rev) (bool, error) {
	if start.IsZero() || start.Commit == state.Start || state.Pull.Merged() {
		return false, nil
	}
	if _, exists, err := s.Repo.Resolve(ctx, string(state.Start)); err != nil || !exists {
		return false, err // the run branch does not hold what git has pruned
	}
	kept, err := s.Repo.IsAncestor(ctx, state.Start, start.Commit)
	switch {
	case err != nil:
		return false, err
	case kept:
		copied, err := s.copiedTasks(ctx, state, start)
		return len(copied) > 0, err
	case state.Run.Unit == "":
		return true, nil
	}
	// A unit may be opened with an older commit of the base than it has taken in.
	older, err := s.Repo.IsAncestor(ctx, start.Commit, state.Start)
	return !older, err
}

// copiedTasks counts, for each task, the copies of its commits that a person has put on the starting branch.
func (s *Session) copiedTasks(ctx context.Context, state *core.State, start gitid.Rev) (map[plan.TaskID]int, error) {
	ids, err := s.Repo.Since(ctx, state.Tip.Commit, start.Commit)
	if err != nil {
		return nil, err
	}
	stored, err := s.Repo.ReadCommits(ctx, ids)
	copied := map[plan.TaskID]int{}
	for _, commit := range stored {
		for _, id := range step.TasksNamed(commit.Message, state.Run.Run) {
			copied[id]++
		}
	}
	return copied, err
}

// rebaser works out how a run's own commits get onto another commit.
type rebaser struct {
	*Session
	state *core.State
	onto  gitid.Rev
	// files are the plan's files, before and after.
	files []string
}

// ownCommit is a commit that only the run branch has.
type ownCommit struct {
	event.Change
	subject string
	// task is nil for a person's commit.
	task *core.Task
}

// rebase gives the update that starts the branch again from onto. pushed are commits of the remote's run branch whose
// work is to be kept as well. It moves no ref.
func (s *Session) rebase(
	ctx context.Context, state *core.State, onto gitid.Rev, pushed ...gitid.Commit,
) (update, error) {
	options := s.planOptions(&state.Run)
	fact := &event.BranchRebased{
		Onto: onto, Plan: s.PlanIn(ctx, &state.Run, onto.Tree),
		Replaced: append([]gitid.Commit{state.Tip.Commit}, pushed...),
	}
	r := rebaser{Session: s, state: state, onto: onto, files: slices.Concat(
		s.planFiles(ctx, state.Run.Base.Tree, state.Run.Plan, options),
		s.planFiles(ctx, state.Tip.Tree, state.Run.Plan, options),
		s.planFiles(ctx, onto.Tree, fact.Plan, options),
	)}
	commits, err := r.ownCommits(ctx, fact.Replaced)
	if err != nil {
		return update{}, err
	}
	var edits []event.Change
	for _, commit := range commits {
		if commit.task == nil || commit.task.Kind().EditsPlan {
			edits = append(edits, commit.Change)
		}
	}
	tree, err := withPlanEdits(ctx, s.Project, onto.Tree, r.files, append(edits, planEditsOf(state.Replays())...))
	if err != nil {
		return update{}, err
	}
	listed, problems := source.Load(s.Repo.FS(ctx, tree), fact.Plan, options)
	if listed == nil {
		return update{}, problems
	}
	if fact.Replays, err = r.replays(ctx, commits, listed); err != nil {
		return update{}, err
	}
	for _, t := range state.Replays() {
		fact.Replays = append(fact.Replays, t.Replay(t.Work))
	}
	return update{tree: tree, fact: fact}, nil
}

// ownCommits lists, oldest first, what the tips hold that came from no other branch, and that is not on the new base.
// Merges are left out: what they brought in is either there or was dropped.
func (r *rebaser) ownCommits(ctx context.Context, tips []gitid.Commit) ([]ownCommit, error) {
	others, err := r.othersCommits(ctx)
	if err != nil {
		return nil, err
	}
	var ids []gitid.Commit
	for i, tip := range tips {
		if i > 0 {
			// What was pushed may lie on commits that an earlier rebase has replayed.
			others = slices.Concat(others, tips[:i], r.state.Replaced)
		}
		more, err := r.Repo.Picks(ctx, tip, others)
		if err != nil {
			return nil, err
		}
		ids = append(ids, more...)
	}
	stored, err := r.Repo.ReadCommits(ctx, ids)
	if err != nil {
		return nil, err
	}
	copied, err := r.copiedTasks(ctx, r.state, r.onto)
	if err != nil {
		return nil, err
	}
	landed := make(map[gitid.Commit]*core.Task, len(r.state.Landed))
	for _, t := range r.state.Landed {
		landed[t.Commit] = t
	}
	var commits []ownCommit
	for _, id := range ids {
		commit := ownCommit{task: landed[id]}
		if commit.task != nil && copied[commit.task.ID] > 0 {
			copied[commit.task.ID]--
			continue
		}
		commit.subject, _, _ = strings.Cut(stored[id].Message, "\n")
		if commit.Change, err = r.ChangeOf(ctx, id); err != nil {
			return nil, err
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// othersCommits lists the commits whose history belongs to the starting branch or the remote's base, now or earlier.
func (r *rebaser) othersCommits(ctx context.Context) ([]gitid.Commit, error) {
	others := []gitid.Commit{r.onto.Commit, r.state.Run.Base.Commit, r.state.Start}
	for _, t := range r.state.Landed {
		if t.Origin() == event.FromMerge && t.Added.Source != event.SourceBranch {
			others = append(others, t.Added.Parent)
		}
	}
	base, fetched, err := r.upstream().Fetched(ctx, cmp.Or(r.Settings.PullRequests.Base, r.state.Run.From))
	if fetched {
		others = append(others, base.Commit)
	}
	return others, err
}

// replays gives each commit its task again. Where the plan no longer has that task, the commit is carried without it.
func (r *rebaser) replays(ctx context.Context, commits []ownCommit, listed *plan.Plan) ([]event.Replay, error) {
	var replays []event.Replay
	carried := 0
	for _, commit := range commits {
		t, work := commit.task, commit.Change
		if t != nil && t.Origin() == event.FromRecord && listed.Find(t.Added.Progress.Task) == nil {
			continue
		}
		if t != nil && !t.Kind().EditsPlan {
			var err error
			if work.Head, err = r.withoutBookkeeping(ctx, t, work); err != nil {
				return nil, err
			}
		}
		if t != nil && r.standsFor(t, listed) {
			replays = append(replays, t.Replay(work))
			continue
		}
		replays = append(replays, r.state.Carry(commit.Head.Commit, safe.Line(commit.subject), work, carried))
		carried++
	}
	return replays, nil
}

// standsFor reports whether a landed task is still one of the run's, with the text that was built.
func (r *rebaser) standsFor(t *core.Task, listed *plan.Plan) bool {
	if current, _ := r.state.Task(t.ID); current != t {
		return false
	}
	if t.Origin() != event.FromPlan {
		return true
	}
	there := listed.Find(t.ID)
	return there != nil && (loader.HasText(t, listed, there) || there.Done && there.Title == t.Title)
}

// withoutBookkeeping gives a task's commit without the progress marks and the spec upkeep, which the gate writes anew.
func (r *rebaser) withoutBookkeeping(ctx context.Context, t *core.Task, commit event.Change) (gitid.Rev, error) {
	changes, err := r.Repo.Diff(ctx, commit.Base.Tree, commit.Head.Tree)
	if err != nil {
		return gitid.Rev{}, err
	}
	undo := map[string]git.Entry{}
	for _, change := range changes {
		if step.InPlan(r.files, change.Path) || !t.SpecEdit.IsZero() && change.Path == r.state.Opened.Policy.Spec {
			undo[change.Path] = change.Old
		}
	}
	moves, err := step.FindPlanMoves(ctx, r.Repo, commit.Base.Tree, commit.Head.Tree, r.files)
	if err != nil {
		return gitid.Rev{}, err
	}
	moves.Make(undo)
	tree, err := r.Repo.Put(ctx, commit.Head.Tree, undo)
	if err != nil {
		return gitid.Rev{}, err
	}
	return r.Repo.Commit(tree, "Work on "+string(t.ID), commit.Base.Commit)
}

func planEditsOf(tasks []*core.Task) (edits []event.Change) {
	for _, t := range tasks {
		if t.Kind().EditsPlan {
			edits = append(edits, t.Work)
		}
	}
	return edits
}

// withPlanEdits gives a tree to read the plan from, as it will be once the edits have landed. Where one conflicts in
// the plan's files, the tree's own text stands.
func withPlanEdits(
	ctx context.Context, p *project.Project, tree gitid.Tree, files []string, edits []event.Change,
) (gitid.Tree, error) {
	for _, edit := range edits {
		merged, conflicts, err := p.Repo.Merge(ctx, edit.Base.Tree, tree, edit.Head.Tree)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(conflicts, func(name string) bool { return step.InPlan(files, name) }) {
			tree = merged
		}
	}
	return tree, nil
}

// startAgain records a rebase and then moves the branch. settleBranch makes up for a crash between the two.
func (s *Session) startAgain(ctx context.Context, fact *event.BranchRebased) error {
	state := s.journal.State
	// One commit keeps all that the ledger is about to name.
	named := append([]gitid.Commit{fact.Onto.Commit}, fact.Replaced...)
	for _, replay := range fact.Replays {
		named = append(named, replay.Work.Head.Commit)
	}
	holder, err := s.Repo.Commit(fact.Onto.Tree, "The branch before a rebase", named...)
	if err != nil {
		return err
	}
	if err := s.Keep(ctx, state, holder.Commit); err != nil {
		return err
	}
	if err := s.journal.Commit(fact); err != nil {
		return err
	}
	return s.Repo.SwapRef(ctx, state.Run.Branch.Ref(), fact.Replaced[0], fact.Onto.Commit)
}
