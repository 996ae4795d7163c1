package git

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// compressor is shared, since one takes a megabyte, and far longer to make than to use.
type compressor struct {
	mu   sync.Mutex
	zlib *zlib.Writer
}

// mostWrites bounds the files that one call has open.
const mostWrites = 8

// writer stores loose objects durably, several at once. Sent through git, each would wait for the sync of the one before.
type writer struct {
	*Repo
	writes errgroup.Group
}

// write gives what build returns, once all that it added is stored.
func write[ID ~string](r *Repo, build func(*writer) (ID, error)) (ID, error) {
	w := &writer{Repo: r}
	w.writes.SetLimit(mostWrites)
	id, err := build(w)
	if err = cmp.Or(w.writes.Wait(), err); err != nil {
		return "", err
	}
	return id, nil
}

// add starts to store an object, and gives its id.
func (w *writer) add(kind objectKind, data []byte) string {
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(data)), data...)
	sum := w.newHash()
	sum.Write(object)
	id := hex.EncodeToString(sum.Sum(nil))
	name := filepath.Join(w.Dir, "objects", id[:2], id[2:])
	w.writes.Go(func() error {
		// gc goes by this time to spare an object that no ref names yet.
		if os.Chtimes(name, time.Time{}, time.Now()) == nil {
			return nil
		}
		return createObject(name, w.compressor.compress(object))
	})
	return id
}

func (c *compressor) compress(data []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.zlib == nil {
		c.zlib, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	}
	var packed bytes.Buffer
	c.zlib.Reset(&packed)
	_, _ = c.zlib.Write(data) // a buffer takes everything
	_ = c.zlib.Close()
	return packed.Bytes()
}

// createObject gives what it makes the access of the object folder, which core.sharedRepository has set.
func createObject(name string, content []byte) error {
	folder := filepath.Dir(name)
	objects, err := os.Stat(filepath.Dir(folder))
	if err != nil {
		return err
	}
	// git's gc clears away files of this name that a crash has left.
	const temporary = "tmp_obj_"
	file, err := os.CreateTemp(folder, temporary)
	if errors.Is(err, fs.ErrNotExist) {
		if os.Mkdir(folder, objects.Mode().Perm()) == nil {
			_ = os.Chmod(folder, objects.Mode()) // some file systems keep no modes
		}
		file, err = os.CreateTemp(folder, temporary)
	}
	if err != nil {
		return err
	}
	_ = file.Chmod(objects.Mode() & 0o444)
	_, err = file.Write(content)
	// File.Sync would also flush the drive on macOS, which the ledger does once for all.
	if err = errors.Join(err, syscall.Fsync(int(file.Fd())), file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
