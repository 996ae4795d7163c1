package git

import (
	"context"
	"io"
	"strings"

	"pawl/internal/gitid"
)

// Stored is a commit as the repository holds it.
type Stored struct {
	Tree    gitid.Tree
	Message string
}

// ReadCommits reads any number of commits in one round trip, leaving out those that do not exist.
func (r *Repo) ReadCommits(ctx context.Context, ids []gitid.Commit) (map[gitid.Commit]Stored, error) {
	commits := make(map[gitid.Commit]Stored, len(ids))
	return commits, inspect(ctx, r, queryContents, ids, func(i int, h header, body io.Reader) error {
		data, err := h.read(body)
		if err == nil && h.kind == kindCommit {
			headers, message, _ := strings.Cut(string(data), "\n\n")
			tree, _, _ := strings.Cut(strings.TrimPrefix(headers, "tree "), "\n")
			commits[ids[i]] = Stored{Tree: gitid.Tree(tree), Message: message}
		}
		return err
	})
}

// Since lists the commits that tip holds and base does not, newest first. A
// commit that does not exist holds nothing.
func (r *Repo) Since(ctx context.Context, base, tip gitid.Commit) ([]gitid.Commit, error) {
	return r.revList(ctx, base, tip)
}

// OwnSince is Since without the commits that merges brought in.
func (r *Repo) OwnSince(ctx context.Context, base, tip gitid.Commit) ([]gitid.Commit, error) {
	return r.revList(ctx, base, tip, "--first-parent")
}

func (r *Repo) revList(ctx context.Context, base, tip gitid.Commit, options ...string) (commits []gitid.Commit, err error) {
	if tip == "" {
		return nil, nil
	}
	args := append(append([]string{"rev-list", "--ignore-missing"}, options...), "--end-of-options", string(tip), "^"+string(base), "--")
	out, err := r.Run(ctx, args...)
	for id := range strings.FieldsSeq(out) {
		commits = append(commits, gitid.Commit(id))
	}
	return commits, err
}
