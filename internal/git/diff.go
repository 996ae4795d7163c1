package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"pawl/internal/gitid"
)

// Change is a file, link or submodule that differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Diff lists the changes between two trees by path, without detecting renames.
func (r *Repo) Diff(ctx context.Context, from, to gitid.Tree) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	out, err := r.Exec(ctx, Call{Args: []string{
		"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none",
		string(r.orEmpty(from)), string(r.orEmpty(to)), "--",
	}})
	if err != nil {
		return nil, err
	}
	var changes []Change
	for fields := out.Fields(); len(fields) >= 2; fields = fields[2:] {
		change, err := parseChange(fields[0], fields[1])
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes, nil
}

// parseChange reads ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS".
func parseChange(about, name string) (Change, error) {
	words := strings.Fields(strings.TrimPrefix(about, ":"))
	if len(words) != 5 {
		return Change{}, fmt.Errorf("git diff-tree printed %q", about)
	}
	before, beforeErr := parseEntry(words[0], words[2])
	after, afterErr := parseEntry(words[1], words[3])
	return Change{Path: name, Old: before, New: after}, cmp.Or(beforeErr, afterErr)
}

// WritePatch writes the unified diff between two trees.
func (r *Repo) WritePatch(ctx context.Context, w io.Writer, from, to gitid.Tree) error {
	if from == to {
		return nil
	}
	_, err := r.Exec(ctx, Call{stdout: w, Args: []string{
		"diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", string(from), string(to), "--",
	}})
	return err
}

// Patch returns the unified diff between two trees. Past limit bytes it is cut
// and ends with a note that says so; a limit of 0 is none.
func (r *Repo) Patch(ctx context.Context, from, to gitid.Tree, limit int) (string, error) {
	patch := headWriter{limit: limit}
	if err := r.WritePatch(ctx, &patch, from, to); err != nil {
		return "", err
	}
	if patch.total == len(patch.kept) {
		return string(patch.kept), nil
	}
	shown := string(patch.kept[:bytes.LastIndexByte(patch.kept, '\n')+1])
	return fmt.Sprintf("%s[diff cut here: %d of %d bytes shown]\n", strings.ToValidUTF8(shown, "\uFFFD"), len(shown), patch.total), nil
}

// headWriter keeps the start of what is written to it, and counts it all.
type headWriter struct {
	kept         []byte
	limit, total int
}

func (w *headWriter) Write(data []byte) (int, error) {
	room := len(data)
	if w.limit > 0 {
		room = min(room, w.limit-len(w.kept))
	}
	w.kept = append(w.kept, data[:room]...)
	w.total += len(data)
	return len(data), nil
}
