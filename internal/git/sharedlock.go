package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Some of git's locks are shared by all refs: the one on packed-refs, which a deletion takes, and those of a reftable,
// which every update takes. If git dies with one, nobody can write refs until it is removed. So pawl leaves a note
// while its git may hold such a lock. The note shows that a lock found later is pawl's, and not one of the user's.
const (
	notePrefix = "writing-refs-"
	// lockPatience is how long git waits for a shared lock, and lockHold far longer than it holds one.
	lockPatience = 5 * time.Second
	lockHold     = 2 * time.Second
)

func (r *Repo) notesDir() string { return filepath.Join(r.Dir, "pawl") }

// noteUpdate notes that git will move a ref within the given time, if that takes a shared lock.
func (r *Repo) noteUpdate(within time.Duration) (done func()) {
	if !r.reftable {
		return func() {}
	}
	return r.noteSharedLock(within)
}

// noteSharedLock notes that git will take a shared lock within the given time. The note is an empty file, locked while
// its writer lives. On a full disk, where deleting refs is the cure, work goes on without one.
func (r *Repo) noteSharedLock(within time.Duration) (done func()) {
	note, err := os.CreateTemp(r.notesDir(), fmt.Sprintf("%s%s-", notePrefix, within))
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(note.Fd()), syscall.LOCK_EX) // without it, a live lock is still told by its age
	return func() {
		_ = os.Remove(note.Name())
		_ = note.Close()
	}
}

// clearSharedLocks removes the shared locks that the git of a dead pawl left.
func (r *Repo) clearSharedLocks() error {
	entries, _ := os.ReadDir(r.notesDir()) // without the folder there is no note
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), notePrefix) {
			continue
		}
		note := filepath.Join(r.notesDir(), entry.Name())
		from, until, abandoned := readNote(note)
		if !abandoned {
			continue
		}
		for _, lock := range r.sharedLocks() {
			if err := clearLock(lock, from, until); err != nil {
				return err
			}
		}
		if err := os.RemoveAll(note); err != nil {
			return err
		}
	}
	return nil
}

// readNote gives the time in which a note's git could take a lock, and reports whether its writer is dead.
func readNote(name string) (from, until time.Time, abandoned bool) {
	note, err := os.Open(name)
	if err != nil {
		return from, until, false
	}
	defer func() { _ = note.Close() }()
	info, err := note.Stat()
	if err != nil || errors.Is(syscall.Flock(int(note.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return from, until, false
	}
	duration, _, _ := strings.Cut(strings.TrimPrefix(info.Name(), notePrefix), "-")
	within, err := time.ParseDuration(duration)
	return info.ModTime(), info.ModTime().Add(within), err == nil
}

// sharedLocks lists the shared locks that may exist. A reftable has one for its list of tables, and one for each table
// that is being compacted.
func (r *Repo) sharedLocks() []string {
	if !r.reftable {
		return []string{filepath.Join(r.Dir, "packed-refs.lock")}
	}
	var locks []string
	tables := filepath.Join(r.Dir, "reftable")
	entries, _ := os.ReadDir(tables) // git reports a folder that it cannot read
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".lock") {
			locks = append(locks, filepath.Join(tables, entry.Name()))
		}
	}
	return locks
}

// clearLock removes a lock that was taken in the given time, once it has stood for longer than a live git holds one.
func clearLock(lock string, from, until time.Time) error {
	found, err := os.Stat(lock)
	if err != nil || found.ModTime().Before(from) || found.ModTime().After(until) {
		return nil //nolint:nilerr // There is no lock, or it is not pawl's.
	}
	deadline := time.Now().Add(min(lockHold, lockHold-time.Since(found.ModTime())))
	for time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
		if now, err := os.Stat(lock); err != nil || !now.ModTime().Equal(found.ModTime()) {
			return nil //nolint:nilerr // Its holder was alive, and has let go.
		}
	}
	// git writes packed-refs.new under the lock, and refuses to if that exists.
	return errors.Join(os.RemoveAll(strings.TrimSuffix(lock, ".lock")+".new"), os.RemoveAll(lock))
}
