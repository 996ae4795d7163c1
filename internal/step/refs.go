package step

import (
	"context"

	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// Refs names the refs that keep a run's commits from git's garbage collector.
type Refs event.RunID

// Prefix is what all of the run's refs start with.
func (r Refs) Prefix() gitid.Ref { return gitid.Ref("refs/pawl/" + r + "/") }

// Work holds a task's latest work.
func (r Refs) Work(task plan.TaskID) gitid.Ref {
	return r.Prefix() + gitid.Ref("work/"+git.RefPart(string(task)))
}

// Kept holds a commit that the ledger names: a proposal, a merge or a person's own work.
func (r Refs) Kept(commit gitid.Commit) gitid.Ref { return r.Prefix() + gitid.Ref("kept/"+commit) }

// Upkeep holds a spec maintainer's edits.
func (r Refs) Upkeep(key event.Key) gitid.Ref { return r.Prefix() + gitid.Ref("upkeep/"+key) }

// Gate holds the commits that are about to land.
func (r Refs) Gate() gitid.Ref { return r.Prefix() + "gate" }

func (j *Job) refs() Refs { return Refs(j.Run.Run) }

// SavedWork gives the edits that a build left on its ref, or the head that is
// known if it left none.
func SavedWork(ctx context.Context, repo *git.Repo, ref gitid.Ref, known event.Change) (gitid.Rev, error) {
	saved, found, err := repo.Resolve(ctx, string(ref))
	if err != nil || !found || saved.Tree == known.Head.Tree {
		return known.Head, err
	}
	if onBase, err := repo.IsAncestor(ctx, known.Base.Commit, saved.Commit); err != nil || !onBase {
		return known.Head, err
	}
	return saved, nil
}
