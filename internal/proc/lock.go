package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// A warden holds a flock on its lock file for as long as it lives. The file
// holds its marker until it has seen every descendant dead.

// lockPatience is well over the time that a dead pawl's warden needs.
const lockPatience = 15 * time.Second

// ownMarkers is the set of markers of this process's living wardens.
var ownMarkers sync.Map

var errOwnWarden = errors.New("this process already supervises commands there")

// AwaitPredecessor returns once the warden of a dead pawl and all of its
// descendants are gone. If that warden was killed too, it ends the survivors.
// It may be called before or after NewSupervisor.
func AwaitPredecessor(ctx context.Context, lockPath string) error {
	lock, err := takeLock(ctx, lockPath, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errOwnWarden) {
		return nil
	}
	if err != nil {
		return err
	}
	return lock.Close()
}

// claimLock takes the lock for a new warden.
func claimLock(ctx context.Context, path string, m marker) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock, err := takeLock(ctx, path, os.O_CREATE)
	if err != nil {
		return nil, err
	}
	if _, err := lock.WriteAt(lockRecord(m, nil), 0); err != nil {
		closeFiles(lock)
		return nil, err
	}
	return lock, nil
}

// takeLock returns the file locked and empty, with nothing left of its last holder.
func takeLock(ctx context.Context, path string, flag int) (*os.File, error) {
	lock, err := os.OpenFile(path, os.O_RDWR|flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err = awaitLock(ctx, lock); err == nil {
		err = clearSurvivors(ctx, lock)
	}
	if err != nil {
		closeFiles(lock)
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return lock, nil
}

func awaitLock(ctx context.Context, lock *os.File) error {
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		m, _ := storedMarker(lock)
		if _, own := ownMarkers.Load(m); own {
			return errOwnWarden
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return errors.New("another pawl still runs commands here; stop it and try again")
}

func clearSurvivors(ctx context.Context, lock *os.File) error {
	m, ok := storedMarker(lock)
	if !ok {
		return nil
	}
	if err := m.killSurvivors(ctx, recordIn(lock)); err != nil {
		return err
	}
	return lock.Truncate(0)
}

func storedMarker(lock *os.File) (marker, bool) {
	m, _, ok := parseLockRecord(recordIn(lock))
	return m, ok
}

// recordIn gives as much of a lock file as can be read.
func recordIn(lock *os.File) []byte {
	record, _ := io.ReadAll(io.NewSectionReader(lock, 0, math.MaxInt64))
	return record
}
