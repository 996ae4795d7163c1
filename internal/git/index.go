package git

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pawl/internal/gitid"
)

// IndexVersion is the variable that makes git start an index in the format that IndexTree reads.
const IndexVersion = "GIT_INDEX_VERSION=2"

// The layout of that format, from gitformat-index(5).
const (
	indexMagic   = "DIRC\x00\x00\x00\x02"
	indexHeader  = len(indexMagic) + 4
	modeOffset   = 24
	idOffset     = 40
	flagsSize    = 2
	entryPadding = 8
)

// staged is an entry of an index. It points into the file's bytes.
type staged struct {
	path string
	mode Mode
	id   string // binary
}

// IndexTree stores the tree that an index file describes, as `git write-tree`
// would, but with no process and writing only what differs from base.
func (r *Repo) IndexTree(ctx context.Context, indexFile string, base gitid.Tree) (gitid.Tree, error) {
	data, err := os.ReadFile(indexFile)
	if err != nil {
		return "", err
	}
	entries, ok := parseIndex(string(data), r.idSize())
	if !ok {
		return "", fmt.Errorf("%s is not a git index of version 2", indexFile)
	}
	edits := map[string]Entry{}
	if _, err := r.compareStaged(ctx, entries, "", base, edits); err != nil {
		return "", err
	}
	if err := r.requireBlobs(ctx, edits); err != nil {
		return "", err
	}
	return r.Put(ctx, base, edits)
}

func parseIndex(data string, idSize int) ([]staged, bool) {
	if len(data) < indexHeader || !strings.HasPrefix(data, indexMagic) {
		return nil, false
	}
	number := func(at string) uint32 { return binary.BigEndian.Uint32([]byte(at[:4])) }
	count, rest, pathOffset := int(number(data[len(indexMagic):])), data[indexHeader:], idOffset+idSize+flagsSize
	entries := make([]staged, 0, min(count, len(rest)/pathOffset))
	for range count {
		path, _, _ := strings.Cut(rest[min(pathOffset, len(rest)):], "\x00")
		size := (pathOffset + len(path) + entryPadding) / entryPadding * entryPadding
		if size > len(rest) {
			return nil, false
		}
		entries = append(entries, staged{path, Mode(number(rest[modeOffset:])), rest[idOffset : idOffset+idSize]})
		rest = rest[size:]
	}
	return entries, true
}

// compareStaged takes the entries that lie under prefix, notes the edits that
// would turn tree into them, and gives the entries that follow.
func (r *Repo) compareStaged(ctx context.Context, entries []staged, prefix string, tree gitid.Tree, edits map[string]Entry) ([]staged, error) {
	old, err := r.listing(ctx, tree)
	kept := make([]bool, len(old))
	var id []byte
	for err == nil && len(entries) > 0 && strings.HasPrefix(entries[0].path, prefix) {
		next := entries[0]
		name, _, nested := strings.Cut(next.path[len(prefix):], "/")
		var was Entry
		if i, found := slices.BinarySearchFunc(old, node{name: name}, byName); found {
			was, kept[i] = old[i].Entry, true
		}
		if nested {
			entries, err = r.compareStaged(ctx, entries, next.path[:len(prefix)+len(name)+1], was.subtree(), edits)
			continue
		}
		if id = hex.AppendEncode(id[:0], []byte(next.id)); next.mode != was.Mode || string(id) != string(was.ID) {
			edits[strings.Clone(next.path)] = Entry{Mode: next.mode, ID: gitid.Blob(id)}
		}
		entries = entries[1:]
	}
	for i, n := range old {
		if !kept[i] {
			edits[prefix+n.name] = Entry{}
		}
	}
	return entries, err
}

// requireBlobs fails if an entry's content is gone: gc knows nothing of a private index.
func (r *Repo) requireBlobs(ctx context.Context, entries map[string]Entry) error {
	var ids []gitid.Blob
	for _, entry := range entries {
		if !entry.IsZero() && entry.Mode != ModeSubmodule {
			ids = append(ids, entry.ID)
		}
	}
	return inspect(ctx, r, queryInfo, ids, func(i int, h header, _ io.Reader) error { return h.expect(kindBlob, string(ids[i])) })
}
