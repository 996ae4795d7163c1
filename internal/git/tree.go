package git

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/gitid"
)

// Mode is the kind of a tree entry.
type Mode uint32

// The modes.
const (
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000
	ModeDir        Mode = 0o040000
)

// pathsPerCommand keeps a command line well within the system's limit.
const pathsPerCommand = 200

// A Repo keeps so many listings, of up to so many bytes. Each workspace that checks a commit asks for the same one.
const (
	rememberedListings       = 64
	longestRememberedListing = 128 << 10
)

// Entry is what a path holds. The zero Entry is an absent path.
type Entry struct {
	Mode Mode
	ID   gitid.Blob
}

// IsZero reports whether the path is absent.
func (e Entry) IsZero() bool { return e == Entry{} }

// parseEntry reads a mode and an id as git prints them. Mode 0 stands for an absent path.
func parseEntry(octalMode, id string) (Entry, error) {
	mode, err := strconv.ParseUint(octalMode, 8, 32)
	if err != nil || mode == 0 {
		return Entry{}, err
	}
	return Entry{Mode: Mode(mode), ID: gitid.Blob(id)}, nil
}

// depth says how far a listing goes.
type depth bool

const (
	oneLevel  depth = false
	allLevels depth = true
)

// list gives entries of a tree by path. A path that ends in a slash stands for what is in that folder, and no path for
// what is at the top.
func (r *Repo) list(ctx context.Context, tree gitid.Tree, levels depth, paths ...string) (map[string]Entry, error) {
	out, err := r.listing(ctx, tree, levels, paths)
	if err != nil {
		return nil, err
	}
	lines := out.Fields()
	entries := make(map[string]Entry, len(lines))
	for _, line := range lines {
		// MODE KIND ID, a tab, and the path.
		about, name, _ := strings.Cut(line, "\t")
		mode, rest, _ := strings.Cut(about, " ")
		_, id, _ := strings.Cut(rest, " ")
		if entries[name], err = parseEntry(mode, id); err != nil {
			return nil, fmt.Errorf("git ls-tree printed %q: %w", line, err)
		}
	}
	return entries, nil
}

// listing gives what git ls-tree prints, which never changes for one tree.
func (r *Repo) listing(ctx context.Context, tree gitid.Tree, levels depth, paths []string) (Output, error) {
	args := []string{"ls-tree", "-z", "-t", "--full-tree"}
	if levels == allLevels {
		args = append(args, "-r")
	}
	args = append(args, "--", string(r.orEmpty(tree)))
	args = append(args, paths...)
	key := strings.Join(args, "\x00")
	if out, known := r.listings.Get(key); known {
		return out, nil
	}
	out, err := r.Exec(ctx, Call{Args: args, Env: literalPaths()})
	if err == nil && len(out.Stdout) <= longestRememberedListing {
		r.listings.Add(key, out)
	}
	return out, err
}

// literalPaths is the environment in which git takes a path as it is, whatever the user's environment says.
func literalPaths() []string {
	return []string{
		"GIT_LITERAL_PATHSPECS=1", "GIT_GLOB_PATHSPECS=0", "GIT_NOGLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0",
	}
}

// orEmpty turns "" into the empty tree, which every repository has.
func (r *Repo) orEmpty(tree gitid.Tree) gitid.Tree {
	switch {
	case tree != "":
		return tree
	case r.ObjectFormat == "sha256":
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// Lookup returns what a tree holds at a slash-separated path; "." is the tree itself.
func (r *Repo) Lookup(ctx context.Context, tree gitid.Tree, name string) (Entry, error) {
	if name == "." {
		return Entry{Mode: ModeDir, ID: gitid.Blob(tree)}, nil
	}
	entries, err := r.LookupAll(ctx, tree, []string{name})
	return entries[name], err
}

// LookupAll is Lookup for many paths at the cost of few. Those that are absent are left out.
func (r *Repo) LookupAll(ctx context.Context, tree gitid.Tree, names []string) (map[string]Entry, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !storable(name) })
	found := make(map[string]Entry, len(names))
	for some := range slices.Chunk(names, pathsPerCommand) {
		entries, err := r.list(ctx, tree, oneLevel, some...)
		if err != nil {
			return nil, err
		}
		for _, name := range some {
			if entry, ok := entries[name]; ok {
				found[name] = entry
			}
		}
	}
	return found, nil
}

// Find returns, by path, the entries at any depth whose base name and mode match. It reads the whole tree.
func (r *Repo) Find(
	ctx context.Context, tree gitid.Tree, match func(name string, mode Mode) bool,
) (map[string]Entry, error) {
	entries, err := r.list(ctx, tree, allLevels)
	found := map[string]Entry{}
	for name, entry := range entries {
		if match(path.Base(name), entry.Mode) {
			found[name] = entry
		}
	}
	return found, err
}
