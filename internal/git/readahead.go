package git

import (
	"context"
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

// fetch learns the blobs' sizes, and then the content of the small ones.
func (t *treeFS) fetch(ids []gitid.Blob) error {
	var small []gitid.Blob
	err := inspect(t.ctx, t.repo, queryInfo, ids, func(i int, h header, _ io.Reader) error {
		if err := h.expect(kindBlob, string(ids[i])); err != nil {
			return err
		}
		t.blobs[ids[i]] = blob{size: h.size}
		if h.size <= smallBlob && t.held+h.size <= readAheadBudget {
			small = append(small, ids[i])
			t.held += h.size
		}
		return nil
	})
	if err != nil {
		return err
	}
	contents, err := readObjects(t.ctx, t.repo, kindBlob, small...)
	if err != nil {
		return err
	}
	for i, data := range contents {
		t.blobs[small[i]] = blob{size: int64(len(data)), data: data}
	}
	return nil
}
