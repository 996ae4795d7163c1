package git

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/rand"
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

const readable fs.FileMode = 0o444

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

// createObject makes nothing more open than the object folder is. The umask applies
// too, unless that folder is setgid, which is how git marks one that a group shares.
func createObject(name string, content []byte) error {
	folder := filepath.Dir(name)
	objects, err := os.Stat(filepath.Dir(folder))
	if err != nil {
		return err
	}
	mode, shared := objects.Mode(), objects.Mode()&fs.ModeSetgid != 0
	create := func() (*os.File, error) {
		// git's gc clears away files of this name that a crash has left.
		return os.OpenFile(filepath.Join(folder, "tmp_obj_"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode&readable)
	}
	file, err := create()
	if errors.Is(err, fs.ErrNotExist) {
		if os.Mkdir(folder, mode.Perm()) == nil && shared {
			_ = os.Chmod(folder, mode) // some file systems keep no modes
		}
		file, err = create()
	}
	if err != nil {
		return err
	}
	if shared {
		_ = file.Chmod(mode & readable)
	}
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
