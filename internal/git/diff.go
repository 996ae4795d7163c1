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
	changes, err := r.appendChanges(ctx, nil, "", from, to)
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes, err
}

func (r *Repo) appendChanges(ctx context.Context, changes []Change, prefix string, from, to gitid.Tree) ([]Change, error) {
	if from == to {
		return changes, nil
	}
	sides, err := r.listings(ctx, from, to)
	if err != nil {
		return nil, err
	}
	for before, after := sides[0], sides[1]; len(before)+len(after) > 0; {
		var a, b node
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].name < after[0].name:
			a, before = before[0], before[1:]
		case len(before) == 0 || after[0].name < before[0].name:
			b, after = after[0], after[1:]
		default:
			a, b, before, after = before[0], after[0], before[1:], after[1:]
		}
		if a == b {
			continue
		}
		name := prefix + cmp.Or(a.name, b.name)
		if a.leaf() != b.leaf() {
			changes = append(changes, Change{Path: name, Old: a.leaf(), New: b.leaf()})
		}
		if changes, err = r.appendChanges(ctx, changes, name+"/", a.subtree(), b.subtree()); err != nil {
			return nil, err
		}
	}
	return changes, nil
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
