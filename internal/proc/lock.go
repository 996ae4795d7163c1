package proc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// A supervisor takes a flock on its lock file, and its reapers inherit it. So the
// lock is free only when pawl and every reaper have exited. The file holds the
// supervisor's marker until all of its processes are known to be dead.

// lockPatience is well over the time that a dead pawl's reapers need.
const lockPatience = 15 * time.Second

// ownMarkers is the set of markers of this process's supervisors that hold a lock.
var ownMarkers sync.Map

var errOwnLock = errors.New("this process already supervises commands there")

// AwaitPredecessor returns once the reapers of a dead pawl and all of their
// descendants are gone. If reapers were killed too, it ends the survivors.
// It may be called before or after NewSupervisor.
func AwaitPredecessor(ctx context.Context, lockPath string) error {
	lock, err := takeLock(ctx, lockPath, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errOwnLock) {
		return nil
	}
	if err != nil {
		return err
	}
	return lock.Close()
}

// claimLock takes the lock for a supervisor.
func claimLock(ctx context.Context, path string, m marker) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock, err := takeLock(ctx, path, os.O_CREATE)
	if err != nil {
		return nil, err
	}
	if _, err := lock.WriteAt([]byte(m.String()), 0); err != nil {
		closeFiles(lock)
		return nil, err
	}
	ownMarkers.Store(m, true)
	return lock, nil
}

// takeLock returns the file locked and empty, with nothing left of its last holder.
func takeLock(ctx context.Context, path string, flag int) (*os.File, error) {
	lock, err := os.OpenFile(path, os.O_RDWR|flag, 0o600)
	if err != nil {
		return nil, err
	}
	err = awaitLock(ctx, lock)
	if err == nil {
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
		m, _ := storedMarker(lock.Name())
		if _, own := ownMarkers.Load(m); own {
			return errOwnLock
		}
		if err := awaitNextPoll(ctx); err != nil {
			return err
		}
	}
	return errors.New("another pawl still runs commands here; stop it and try again")
}

// clearSurvivors ends what the lock file's marker still stands for, and empties the file.
func clearSurvivors(ctx context.Context, lock *os.File) error {
	m, ok := storedMarker(lock.Name())
	if !ok {
		return nil
	}
	if err := m.killSurvivors(ctx, lock.Name(), anyCommand); err != nil {
		return err
	}
	return emptyLock(lock)
}

func emptyLock(lock *os.File) error {
	return errors.Join(os.RemoveAll(censusDir(lock.Name())), lock.Truncate(0))
}

func storedMarker(lockPath string) (marker, bool) {
	text, _ := os.ReadFile(lockPath) // a file that cannot be read has none
	return parseMarker(string(text))
}
