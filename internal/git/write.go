package git

import (
	"bytes"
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
)

// A compressor takes far longer to make than a small object takes to compress.
var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return compressor
}}

// writeObject stores a loose object durably. Sent through git, every task's
// objects would queue behind one another's syncs.
func (r *Repo) writeObject(kind objectKind, data []byte) (string, error) {
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(data)), data...)
	sum := r.newHash()
	sum.Write(object)
	id := hex.EncodeToString(sum.Sum(nil))
	name := filepath.Join(r.Dir, "objects", id[:2], id[2:])
	// gc goes by this time to spare an object that no ref names yet.
	if os.Chtimes(name, time.Time{}, time.Now()) == nil {
		return id, nil
	}
	if err := createObject(name, compress(object)); err != nil {
		return "", fmt.Errorf("store a %s: %w", kind, err)
	}
	return id, nil
}

func compress(data []byte) []byte {
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	var packed bytes.Buffer
	compressor.Reset(&packed)
	_, _ = compressor.Write(data) // a buffer takes everything
	_ = compressor.Close()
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
