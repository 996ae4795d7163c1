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
	return r.revList(ctx, tip, []gitid.Commit{base})
}

// OwnSince is Since without the commits that merges brought in.
func (r *Repo) OwnSince(ctx context.Context, base, tip gitid.Commit) ([]gitid.Commit, error) {
	return r.revList(ctx, tip, []gitid.Commit{base}, "--first-parent")
}

// Picks lists the commits that a rebase would pick: those that tip holds and none of the others does, without merges,
// oldest first.
func (r *Repo) Picks(ctx context.Context, tip gitid.Commit, others []gitid.Commit) ([]gitid.Commit, error) {
	return r.revList(ctx, tip, others, "--no-merges", "--topo-order", "--reverse")
}

func (r *Repo) revList(
	ctx context.Context, tip gitid.Commit, others []gitid.Commit, options ...string,
) ([]gitid.Commit, error) {
	if tip == "" {
		return nil, nil
	}
	args := append([]string{"rev-list", "--ignore-missing"}, options...)
	args = append(args, "--end-of-options", string(tip))
	for _, other := range others {
		args = append(args, "^"+string(other))
	}
	out, err := r.Run(ctx, append(args, "--")...)
	var commits []gitid.Commit
	for id := range strings.FieldsSeq(out) {
		commits = append(commits, gitid.Commit(id))
	}
	return commits, err
}
