package git

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pawl/internal/gitid"
)

// Put returns the tree with paths set, or deleted where the Entry is zero.
// Folders come and go with their files.
func (r *Repo) Put(ctx context.Context, tree gitid.Tree, entries map[string]Entry) (gitid.Tree, error) {
	return write(r, func(w *writer) (gitid.Tree, error) { return w.put(ctx, tree, entries) })
}

func (w *writer) put(ctx context.Context, tree gitid.Tree, entries map[string]Entry) (gitid.Tree, error) {
	if len(entries) == 0 && tree != "" {
		return tree, nil
	}
	for name := range entries {
		if !storable(name) {
			return "", fmt.Errorf("%q is not a path that git can store", name)
		}
	}
	edited, err := w.edit(ctx, tree, entries)
	if err != nil {
		return "", err
	}
	return w.addTree(edited)
}

func storable(name string) bool {
	// Unlike io/fs, git allows names that are not UTF-8.
	return name != "." && fs.ValidPath(strings.ToValidUTF8(name, "?")) && !strings.Contains(name, "\x00") &&
		!strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}

func (w *writer) edit(ctx context.Context, tree gitid.Tree, entries map[string]Entry) (listing, error) {
	old, err := w.listing(ctx, tree)
	if err != nil {
		return nil, err
	}
	here, below := splitByFolder(entries)
	for name, inner := range below {
		current, replaced := here[name]
		if !replaced {
			current = old.find(name)
		}
		edited, err := w.edit(ctx, current.subtree(), inner)
		if err != nil {
			return nil, err
		}
		here[name] = current.leaf()
		if len(edited) > 0 {
			id, err := w.addTree(edited)
			if err != nil {
				return nil, err
			}
			here[name] = dirEntry(id)
		}
	}
	return old.with(here), nil
}

func splitByFolder(entries map[string]Entry) (here map[string]Entry, below map[string]map[string]Entry) {
	here, below = map[string]Entry{}, map[string]map[string]Entry{}
	for name, entry := range entries {
		folder, rest, nested := strings.Cut(name, "/")
		if !nested {
			here[name] = entry
			continue
		}
		if below[folder] == nil {
			below[folder] = map[string]Entry{}
		}
		below[folder][rest] = entry
	}
	return here, below
}

func (l listing) with(entries map[string]Entry) listing {
	edited := slices.DeleteFunc(slices.Clone(l), func(n node) bool {
		_, replaced := entries[n.name]
		return replaced
	})
	for name, entry := range entries {
		if !entry.IsZero() {
			edited = append(edited, node{name, entry})
		}
	}
	slices.SortFunc(edited, byName)
	return edited
}

func (w *writer) addTree(l listing) (gitid.Tree, error) {
	data, err := l.encode()
	if err != nil {
		return "", err
	}
	id := gitid.Tree(w.add(kindTree, data))
	w.trees.put(id, l)
	return id, nil
}

// WriteFiles returns the tree with files given new content, or deleted where
// that is nil. An existing file keeps its mode.
func (r *Repo) WriteFiles(ctx context.Context, tree gitid.Tree, files map[string][]byte) (gitid.Tree, error) {
	return write(r, func(w *writer) (gitid.Tree, error) { return w.putFiles(ctx, tree, files) })
}

func (w *writer) putFiles(ctx context.Context, tree gitid.Tree, files map[string][]byte) (gitid.Tree, error) {
	entries := make(map[string]Entry, len(files))
	for name, data := range files {
		if data == nil {
			entries[name] = Entry{}
			continue
		}
		entry, err := w.Lookup(ctx, tree, name)
		if err != nil {
			return "", err
		}
		if entry.Mode != ModeExecutable && entry.Mode != ModeSymlink {
			entry.Mode = ModeFile
		}
		entries[name] = Entry{Mode: entry.Mode, ID: gitid.Blob(w.add(kindBlob, data))}
	}
	return w.put(ctx, tree, entries)
}
