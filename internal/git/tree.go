package git

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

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

// Entry is what a path holds. The zero Entry is an absent path.
type Entry struct {
	Mode Mode
	ID   gitid.Blob
}

// IsZero reports whether the path is absent.
func (e Entry) IsZero() bool { return e == Entry{} }

// subtree is the tree of a folder, and "", which reads as empty, for anything else.
func (e Entry) subtree() gitid.Tree {
	if e.Mode != ModeDir {
		return ""
	}
	return gitid.Tree(e.ID)
}

// leaf is the entry itself, unless it is a folder.
func (e Entry) leaf() Entry {
	if e.Mode == ModeDir {
		return Entry{}
	}
	return e
}

func dirEntry(tree gitid.Tree) Entry { return Entry{Mode: ModeDir, ID: gitid.Blob(tree)} }

type node struct {
	name string
	Entry
}

// listing is one tree's entries, sorted by name. It is shared and never changed.
type listing []node

func byName(a, b node) int { return cmp.Compare(a.name, b.name) }

func (l listing) find(name string) Entry {
	if i, found := slices.BinarySearchFunc(l, node{name: name}, byName); found {
		return l[i].Entry
	}
	return Entry{}
}

func parseTree(data []byte, idSize int) (listing, bool) {
	entries := make(listing, 0, len(data)/(idSize+16))
	for rest := string(data); rest != ""; {
		head, tail, _ := strings.Cut(rest, "\x00")
		octal, name, _ := strings.Cut(head, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(tail) < idSize {
			return nil, false
		}
		id := hex.EncodeToString([]byte(tail[:idSize]))
		entries = append(entries, node{name, Entry{Mode(mode), gitid.Blob(id)}})
		rest = tail[idSize:]
	}
	slices.SortFunc(entries, byName)
	return entries, true
}

func (l listing) encode() ([]byte, error) {
	ordered := slices.Clone(l)
	for i := range ordered {
		if ordered[i].Mode == ModeDir {
			ordered[i].name += "/" // git sorts folders as if so named
		}
	}
	slices.SortFunc(ordered, byName)
	var data bytes.Buffer
	for _, n := range ordered {
		id, err := hex.DecodeString(string(n.ID))
		if err != nil {
			return nil, fmt.Errorf("%s has the id %q: %w", n.name, n.ID, err)
		}
		data.WriteString(strconv.FormatUint(uint64(n.Mode), 8) + " " + strings.TrimSuffix(n.name, "/") + "\x00")
		data.Write(id)
	}
	return data.Bytes(), nil
}

// A generation holds one whole checkout and some spare entries, at about 120 bytes each.
const spareEntries, mostEntries = 5_000, 200_000

// treeCache keeps recently used trees in two generations, dropping the older when the newer fills.
type treeCache struct {
	mu           sync.Mutex
	newer, older map[gitid.Tree]listing
	entries      int
	checkout     int // the entries of the last tree that was walked whole
}

func (c *treeCache) makeRoomFor(checkout int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checkout = min(checkout, mostEntries)
}

func (c *treeCache) get(id gitid.Tree) (listing, bool) {
	c.mu.Lock()
	l, isNew := c.newer[id]
	old, isOld := c.older[id]
	c.mu.Unlock()
	if !isNew && isOld {
		c.put(id, old)
		return old, true
	}
	return l, isNew
}

func (c *treeCache) put(id gitid.Tree, l listing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newer == nil || c.entries > c.checkout+spareEntries {
		c.older, c.newer, c.entries = c.newer, map[gitid.Tree]listing{}, 0
	}
	c.newer[id] = l
	c.entries += len(l) + 1
}

// listings reads trees in at most one round trip.
func (r *Repo) listings(ctx context.Context, ids ...gitid.Tree) ([]listing, error) {
	found := make([]listing, len(ids))
	var missing []gitid.Tree
	var places []int
	for i, id := range ids {
		var ok bool
		if found[i], ok = r.trees.get(id); !ok && id != "" {
			missing, places = append(missing, id), append(places, i)
		}
	}
	contents, err := readObjects(ctx, r, kindTree, missing...)
	if err != nil {
		return nil, err
	}
	for i, data := range contents {
		l, ok := parseTree(data, r.idSize())
		if !ok {
			return nil, fmt.Errorf("tree %s is damaged; run `git fsck`", missing[i])
		}
		r.trees.put(missing[i], l)
		found[places[i]] = l
	}
	return found, nil
}

func (r *Repo) listing(ctx context.Context, id gitid.Tree) (listing, error) {
	found, err := r.listings(ctx, id)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// Lookup returns what a tree holds at a slash-separated path; "." is the tree itself.
func (r *Repo) Lookup(ctx context.Context, tree gitid.Tree, name string) (Entry, error) {
	entry := dirEntry(tree)
	if name == "." {
		return entry, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		l, err := r.listing(ctx, entry.subtree())
		if err != nil {
			return Entry{}, err
		}
		entry = l.find(part)
	}
	return entry, nil
}

// Find returns, by path, the entries at any depth whose base name and mode match.
func (r *Repo) Find(ctx context.Context, tree gitid.Tree, match func(name string, mode Mode) bool) (map[string]Entry, error) {
	found, entries := map[string]Entry{}, 0
	defer func() { r.trees.makeRoomFor(entries) }()
	for dirs, ids := []string{""}, []gitid.Tree{tree}; len(ids) > 0; {
		level, err := r.listings(ctx, ids...)
		if err != nil {
			return nil, err
		}
		parents := dirs
		dirs, ids = nil, nil
		for i, l := range level {
			entries += len(l) + 1
			for _, n := range l {
				if match(n.name, n.Mode) {
					found[path.Join(parents[i], n.name)] = n.Entry
				}
				if n.Mode == ModeDir {
					dirs, ids = append(dirs, path.Join(parents[i], n.name)), append(ids, n.subtree())
				}
			}
		}
	}
	return found, nil
}
