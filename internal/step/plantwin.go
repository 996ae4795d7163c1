package step

import (
	"context"
	"path"

	"pawl/internal/git"
	"pawl/internal/source"
)

// twinOf gives the new file among changes that has the text of a removed one, apart from progress marks, or "".
// git does not see that as a rename if most of the lines were ticked.
func twinOf(
	ctx context.Context, repo *git.Repo, gone git.Change, changes []git.Change, added map[string]bool,
) (string, error) {
	if !isFile(gone.Old) {
		return "", nil
	}
	before, err := repo.ReadBlob(ctx, gone.Old.ID)
	if err != nil {
		return "", err
	}
	text := source.Unmarked(string(before))
	for _, change := range changes {
		if !added[change.Path] || !isFile(change.New) || path.Ext(change.Path) != path.Ext(gone.Path) {
			continue
		}
		after, err := repo.ReadBlob(ctx, change.New.ID)
		if err != nil || source.Unmarked(string(after)) == text {
			return change.Path, err
		}
	}
	return "", nil
}
