package fleet

import (
	"context"
	"encoding/json"
	"io/fs"
	"slices"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// Temporal refuses a payload of 2 MiB. These bounds keep a report, with its logs in base64, under two thirds of that.
const (
	maxInlineBytes     = 256 << 10
	maxTranscriptBytes = 512 << 10
	maxStreamBytes     = 256 << 10
	// maxLiveBytes bounds the end of the transcript that a heartbeat carries.
	maxLiveBytes = 16 << 10
)

const spilledFile = "parcel.json"

// payload is a value and the commits that it speaks of. The commits travel
// through the remote, and so does a value that is too large for Temporal.
type payload struct {
	Inline json.RawMessage `json:"inline,omitempty"`
	// Spilled holds the value where Inline does not.
	Spilled gitid.Tree     `json:"spilled,omitempty"`
	Commits []gitid.Commit `json:"commits,omitempty"`
	// Ref reaches all of these on the remote.
	Ref gitid.Ref `json:"ref,omitempty"`
}

// pack makes a payload that has no Ref yet. Empty commits are passed over.
func pack[T order | delivery](
	ctx context.Context, repo *git.Repo, value *T, commits ...gitid.Commit,
) (p payload, err error) {
	slices.Sort(commits)
	p.Commits = slices.DeleteFunc(slices.Compact(commits), func(c gitid.Commit) bool { return c == "" })
	if p.Inline, err = json.Marshal(value); err == nil && len(p.Inline) > maxInlineBytes {
		p.Spilled, err = repo.WriteFiles(ctx, "", map[string][]byte{spilledFile: p.Inline})
		p.Inline = nil
	}
	return p, err
}

// within reports whether the payload needs nothing from the remote but commits that has knows.
func (p *payload) within(has func(gitid.Commit) bool) bool {
	return p.Spilled == "" && !slices.ContainsFunc(p.Commits, func(c gitid.Commit) bool { return !has(c) })
}

// carrier gives the one commit that reaches all that the payload needs.
func (p *payload) carrier(ctx context.Context, repo *git.Repo) (_ gitid.Commit, err error) {
	tree := p.Spilled
	if tree == "" {
		if len(p.Commits) == 1 {
			return p.Commits[0], nil
		}
		if tree, err = repo.Put(ctx, "", nil); err != nil {
			return "", err
		}
	}
	carrier, err := repo.Commit(tree, "Work on its way to another machine", p.Commits...)
	return carrier.Commit, err
}

// unpack reads the value of a payload whose objects are here.
func unpack[T order | delivery](ctx context.Context, repo *git.Repo, p *payload) (_ *T, err error) {
	data := p.Inline
	if p.Spilled != "" {
		if data, err = fs.ReadFile(repo.FS(ctx, p.Spilled), spilledFile); err != nil {
			return nil, err
		}
	}
	value := new(T)
	return value, json.Unmarshal(data, value)
}
