package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"pawl/internal/gitid"
)

// lockPatience outlasts another command's glance at the lock.
const lockPatience = 250 * time.Millisecond

// These name the lock files of process supervisors. They are part of the state folder's format:
// a pawl must find the lock that a killed pawl of an earlier version left.
const (
	supervisorSuffix = ".warden"
	// WorkerSupervisorLock lies in the folder of a fleet's worker.
	WorkerSupervisorLock = "warden"
)

// Holder is the process that has a run.
type Holder struct {
	PID   int       `json:"pid"`
	Since time.Time `json:"since"`
	// Socket is where it takes commands, once it does.
	Socket string `json:"socket,omitempty"`
}

// HeldError is returned when another process has the run.
type HeldError struct {
	Branch gitid.Branch
	Holder Holder
}

func (e *HeldError) Error() string {
	return fmt.Sprintf(
		"pawl (pid %d) has been running %s since %s; watch it with `pawl status` or end it with `pawl stop`",
		e.Holder.PID, e.Branch, e.Holder.Since.Local().Format(time.DateTime))
}

// Lock is the right to write the runs of one branch. The system frees it when
// the process dies.
type Lock struct {
	// Previous is the holder before this one.
	Previous Holder
	file     *flock.Flock
	holder   Holder
}

func (s Store) lockPath(branch gitid.Branch) string {
	return filepath.Join(s.Dir, "locks", fmt.Sprintf("%.8x", sha256.Sum256([]byte(branch))))
}

// Lock takes a branch, or returns a *HeldError.
func (s Store) Lock(branch gitid.Branch) (*Lock, error) {
	path := s.lockPath(branch)
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := &Lock{file: flock.New(path), holder: Holder{PID: os.Getpid(), Since: time.Now()}}
	_, err := lock.file.TryLockContext(ctx, 5*time.Millisecond)
	lock.Previous = readHolder(path)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, &HeldError{Branch: branch, Holder: lock.Previous}
	} else if err != nil {
		return nil, err
	}
	if err := lock.Announce(""); err != nil {
		return nil, errors.Join(err, lock.Release())
	}
	return lock, nil
}

// Announce tells other processes who holds the run, and where to reach it.
func (l *Lock) Announce(socket string) error {
	l.holder.Socket = socket
	data, err := json.Marshal(l.holder)
	if err != nil {
		return err
	}
	return os.WriteFile(l.file.Path(), data, fileMode)
}

// SupervisorLock is the file by which the next holder waits for this one's processes to end.
func (l *Lock) SupervisorLock() string { return l.file.Path() + supervisorSuffix }

// Release lets go of the branch.
func (l *Lock) Release() error { return l.file.Unlock() }

// Live reports whether a process has the branch now.
func (s Store) Live(branch gitid.Branch) bool { return isHeld(s.lockPath(branch)) }

// Orphaned gives the SupervisorLock of each holder that died before its processes had all ended.
func (s Store) Orphaned() (paths []string) {
	dir := filepath.Dir(s.lockPath(""))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		lock, isSupervisors := strings.CutSuffix(path, supervisorSuffix)
		if info, err := entry.Info(); isSupervisors && err == nil && info.Size() > 0 && !isHeld(lock) {
			paths = append(paths, path)
		}
	}
	return paths
}

func isHeld(path string) bool {
	glance := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := glance.TryRLock()
	_ = glance.Close()
	return err == nil && !free
}

// readHolder gives the zero Holder for a file that is being written.
func readHolder(path string) (holder Holder) {
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, &holder)
	}
	return holder
}
