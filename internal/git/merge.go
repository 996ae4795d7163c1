package git

import (
	"context"

	"pawl/internal/gitid"
)

// Merge combines two changes to base. If there are conflicts, it lists their
// paths and the tree holds conflict markers.
func (r *Repo) Merge(
	ctx context.Context, base, ours, theirs gitid.Tree,
) (merged gitid.Tree, conflicts []string, err error) {
	switch {
	case base == ours:
		return theirs, nil, nil
	case base == theirs || ours == theirs:
		return ours, nil, nil
	}
	defer r.HoldOffGC(ctx)()
	// The trees get a history of their own, since git 2.38 cannot be told a merge base.
	root, err := r.Commit(r.orEmpty(base), "base")
	if err != nil {
		return "", nil, err
	}
	left, err := r.Commit(ours, "ours", root.Commit)
	if err != nil {
		return "", nil, err
	}
	right, err := r.Commit(theirs, "theirs", root.Commit)
	if err != nil {
		return "", nil, err
	}
	return r.MergeCommits(ctx, left.Commit, right.Commit)
}

// MergeCommits is Merge over the commits' own merge base.
func (r *Repo) MergeCommits(ctx context.Context, ours, theirs gitid.Commit) (gitid.Tree, []string, error) {
	defer r.HoldOffGC(ctx)()
	out, err := r.Exec(ctx, Call{
		// Do not move a new file into a folder that the other side has renamed.
		Config: []string{"merge.directoryRenames=false"},
		Args: []string{
			"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(ours), string(theirs),
		},
	})
	fields := out.Fields()
	switch {
	case err == nil && len(fields) == 1:
		return gitid.Tree(fields[0]), nil, nil
	case answeredNo(err) && len(fields) > 1:
		return gitid.Tree(fields[0]), fields[1:], nil
	}
	return "", nil, err
}

// IsAncestor reports whether ancestor is of itself, or is in its history.
func (r *Repo) IsAncestor(ctx context.Context, ancestor, of gitid.Commit) (bool, error) {
	if ancestor == of {
		return true, nil
	}
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", string(ancestor), string(of))
	if answeredNo(err) {
		return false, nil
	}
	return err == nil, err
}
