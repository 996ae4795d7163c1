package git

import (
	"context"
	"strings"

	"pawl/internal/gitid"
)

// Renames gives the new path of each file that git takes to have moved between two trees.
func (r *Repo) Renames(ctx context.Context, from, to gitid.Tree) (map[string]string, error) {
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status",
		string(from), string(to), "--")
	renames := map[string]string{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		renames[fields[1]] = fields[2]
	}
	return renames, err
}
