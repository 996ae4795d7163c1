package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// To delete any ref git locks packed-refs, which all refs share. If it dies
// then, nobody can delete a branch or pack refs until the lock is removed. A
// note made beforehand shows that such a lock is pawl's, and not a live one of the user's.
const (
	deletionNote = "deleting-refs-"
	// packedPatience is how long git waits for the lock, and packedHold far longer than a deletion holds it.
	packedPatience = 5 * time.Second
	packedHold     = 2 * time.Second
)

func (r *Repo) notesDir() string { return filepath.Join(r.Dir, "pawl") }

// noteDeletion goes without a note on a full disk, where deleting is the cure.
func (r *Repo) noteDeletion() (done func()) {
	note, err := os.CreateTemp(r.notesDir(), deletionNote)
	if err != nil {
		return func() {}
	}
	_ = note.Close()
	return func() { _ = os.Remove(note.Name()) }
}

// ClearPackedLock removes the lock on packed-refs if a DeleteRefs that died left it.
func (r *Repo) ClearPackedLock() error {
	entries, _ := os.ReadDir(r.notesDir()) // without the folder there is no note
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), deletionNote) {
			continue
		}
		if note, err := entry.Info(); err == nil {
			if err := errors.Join(r.clearPackedLock(note.ModTime()), os.RemoveAll(filepath.Join(r.notesDir(), entry.Name()))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Repo) clearPackedLock(noted time.Time) error {
	packed := filepath.Join(r.Dir, "packed-refs")
	var taken time.Time
	for deadline := time.Now().Add(packedHold); ; time.Sleep(10 * time.Millisecond) {
		lock, err := os.Stat(packed + ".lock")
		if err != nil || !taken.IsZero() && !lock.ModTime().Equal(taken) {
			return nil //nolint:nilerr // Its holder was alive, and has let go.
		}
		if taken = lock.ModTime(); taken.Before(noted) || taken.After(noted.Add(packedPatience)) {
			return nil
		}
		if time.Since(taken) > packedHold || time.Now().After(deadline) {
			return errors.Join(os.RemoveAll(packed+".new"), os.RemoveAll(packed+".lock"))
		}
	}
}
