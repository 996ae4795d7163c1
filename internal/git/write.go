package git

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// objectWriter stores objects of one kind. git's batch mode takes only file
// names, and one file serves them all: making a file costs more than storing one.
type objectWriter struct {
	*batch
	mu      sync.Mutex
	scratch string
}

func (r *Repo) newWriter(kind objectKind) *objectWriter {
	return &objectWriter{batch: r.newBatch("hash-object", "-w", "-t", string(kind), "--stdin-paths", "--no-filters")}
}

// writeObject stores an object durably.
func (r *Repo) writeObject(ctx context.Context, kind objectKind, data []byte) (id string, err error) {
	w := r.writers[kind]
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.scratch == "" {
		w.scratch = filepath.Join(os.TempDir(), "pawl-object-"+rand.Text())
	}
	file, err := os.OpenFile(w.scratch, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Truncate(int64(len(data))), file.Close()); err != nil {
		return "", err
	}
	err = w.ask(ctx, w.scratch+"\n", func(replies *bufio.Reader) (err error) {
		id, err = readLine(replies)
		return err
	})
	return id, err
}

func (w *objectWriter) close() {
	w.batch.close()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.scratch != "" {
		_ = os.Remove(w.scratch)
	}
}
