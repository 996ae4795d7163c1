package git

import (
	"context"
	"errors"
	"io"
	"path"
	"sync"

	"pawl/internal/gitid"
)

const (
	smallBlob       = 64 << 10
	readAheadBudget = 32 << 20
	// After this many separate reads under a folder, its other files of that type are fetched at once.
	missesInFolder, missesInSubtree = 2, 8
)

var errTooLarge = errors.New("too large to read ahead")

type treeFS struct {
	ctx  context.Context
	repo *Repo
	tree gitid.Tree

	mu     sync.Mutex
	blobs  map[gitid.Blob]blob
	held   int64
	misses map[string]int
}

// blob is what is known of a file: its size, and its data if that was small.
type blob struct {
	size int64
	data []byte
}

func (t *treeFS) blob(name string, id gitid.Blob) (blob, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, ok := t.blobs[id]; ok {
		return known, nil
	}
	neighbours, err := t.likelyNext(name)
	if err != nil {
		return blob{}, err
	}
	wanted := []gitid.Blob{id}
	for _, neighbour := range neighbours {
		if _, ok := t.blobs[neighbour]; !ok && neighbour != id {
			wanted = append(wanted, neighbour)
		}
	}
	err = t.fetch(wanted)
	return t.blobs[id], err
}

// likelyNext counts a read that had to ask git, and guesses what will be read after it.
func (t *treeFS) likelyNext(name string) ([]gitid.Blob, error) {
	folder, ext := path.Dir(name), path.Ext(name)
	if above := path.Dir(folder); above != "." && t.miss(above+"/**/*"+ext) == missesInSubtree {
		return t.filesOfType(above, ext, true)
	}
	if t.miss(folder+"/*"+ext) == missesInFolder {
		return t.filesOfType(folder, ext, false)
	}
	return nil, nil
}

func (t *treeFS) miss(pattern string) int {
	t.misses[pattern]++
	return t.misses[pattern]
}

func (t *treeFS) filesOfType(folder, ext string, deep bool) (ids []gitid.Blob, err error) {
	dir, err := t.repo.Lookup(t.ctx, t.tree, folder)
	if err != nil {
		return nil, err
	}
	for trees := []gitid.Tree{dir.subtree()}; len(trees) > 0; {
		level, err := t.repo.listings(t.ctx, trees...)
		if err != nil {
			return nil, err
		}
		trees = nil
		for _, nodes := range level {
			for _, n := range nodes {
				if n.Mode == ModeDir && deep {
					trees = append(trees, n.subtree())
				} else if n.Mode == ModeFile && path.Ext(n.name) == ext {
					ids = append(ids, n.ID)
				}
			}
		}
	}
	return ids, nil
}

// fetch reads many blobs in one pass, betting that none is large. If one is,
// the pass is broken off and the sizes are asked for first.
func (t *treeFS) fetch(ids []gitid.Blob) error {
	if len(ids) > 1 && fits(smallBlob, t.held) {
		if err := t.keep(ids); !errors.Is(err, errTooLarge) {
			return err
		}
	}
	var small []gitid.Blob
	planned := t.held
	err := inspect(t.ctx, t.repo, queryInfo, ids, func(i int, h header, _ io.Reader) error {
		if err := h.expect(kindBlob, string(ids[i])); err != nil || t.blobs[ids[i]].data != nil {
			return err
		}
		t.blobs[ids[i]] = blob{size: h.size}
		if fits(h.size, planned) {
			small, planned = append(small, ids[i]), planned+h.size
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.keep(small)
}

func fits(size, held int64) bool { return size <= smallBlob && held+size <= readAheadBudget }

func (t *treeFS) keep(ids []gitid.Blob) error {
	return inspect(t.ctx, t.repo, queryContents, ids, func(i int, h header, body io.Reader) error {
		if err := h.expect(kindBlob, string(ids[i])); err != nil {
			return err
		}
		if !fits(h.size, t.held) {
			return errTooLarge
		}
		data, err := h.read(body)
		if err == nil {
			t.blobs[ids[i]] = blob{size: h.size, data: data}
			t.held += h.size
		}
		return err
	})
}
