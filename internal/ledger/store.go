// Package ledger is the record of runs: for each, one append-only, hash-chained
// file of facts, and beside it the receipts and agents' streams.
package ledger

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pawl/internal/event"
)

const (
	dirMode  = 0o700
	fileMode = 0o600
)

// Store is pawl's state for one repository.
type Store struct {
	Dir string
	// Folder is the project whose runs Find prefers. With OwnRunsOnly, it takes another's only by its id.
	Folder      string
	OwnRunsOnly bool
}

// In gives the store under a git directory, where `git clean` cannot reach it.
func In(gitDir string) Store { return Store{Dir: filepath.Join(gitDir, "pawl")} }

// Run is one run's folder.
type Run struct {
	Dir     string
	Started event.RunStarted
	// Began is when the run started, and Modified when its ledger was last written.
	Began, Modified time.Time
	// Shelved is set for a run that came to nothing, which hides no earlier one.
	Shelved bool
}

func (r Run) shelvedPath() string { return filepath.Join(r.Dir, "shelved") }

// Shelve puts the run behind all others.
func (r Run) Shelve() error { return os.WriteFile(r.shelvedPath(), nil, fileMode) }

// Path is the run's ledger file.
func (r Run) Path() string { return filepath.Join(r.Dir, "ledger.ndjson") }

// NewID names a run that starts now.
func NewID(now time.Time) event.RunID {
	return event.RunID(now.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4]))
}

// Place gives where a new run will lie, and creates nothing.
func (s Store) Place(started event.RunStarted) Run {
	return Run{Dir: filepath.Join(s.Dir, "runs", string(started.Run)), Started: started}
}

// Create makes a new run's folder, with an empty ledger.
func (r Run) Create() error {
	for _, sub := range []string{receiptsDir, stepsDir} {
		if err := os.MkdirAll(filepath.Join(r.Dir, sub), dirMode); err != nil {
			return err
		}
	}
	if err := os.WriteFile(r.Path(), nil, fileMode); err != nil {
		return err
	}
	// The new names must outlast the machine, or the synced ledger could not be found.
	for _, dir := range []string{".", "..", "../..", "../../.."} {
		if err := syncDir(filepath.Join(r.Dir, dir)); err != nil {
			return err
		}
	}
	return nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Runs lists the runs, the one last written to first and the shelved ones last.
func (s Store) Runs() ([]Run, error) {
	entries, err := os.ReadDir(filepath.Join(s.Dir, "runs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var runs, shelved []Run
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		run := Run{Dir: filepath.Join(s.Dir, "runs", entry.Name())}
		_, err := os.Lstat(run.shelvedPath())
		run.Shelved = err == nil
		switch err := run.readHeader(); {
		case errors.Is(err, fs.ErrNotExist): // it died before its first record
		case err != nil:
			return nil, err
		case run.Shelved:
			shelved = append(shelved, run)
		default:
			runs = append(runs, run)
		}
	}
	latestFirst := func(a, b Run) int {
		return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(b.Started.Run, a.Started.Run))
	}
	slices.SortFunc(runs, latestFirst)
	slices.SortFunc(shelved, latestFirst)
	return append(runs, shelved...), nil
}

// ErrNoRun is returned when there is no run to act on.
var ErrNoRun = errors.New("there is no run yet; start one with `pawl run`")

// Find gives the run with this id, or the project's latest if id is empty. A series stands for its units.
func (s Store) Find(id event.RunID) (Run, error) {
	runs, err := s.Runs()
	if err != nil {
		return Run{}, err
	}
	if len(runs) == 0 {
		return Run{}, ErrNoRun
	}
	for _, run := range runs {
		if id == "" && run.Started.Unit == "" && s.owns(&run.Started) || run.Started.Run == id {
			return run, nil
		}
	}
	if id == "" {
		i := slices.IndexFunc(runs, func(run Run) bool { return run.Started.Unit == "" })
		if i < 0 || s.OwnRunsOnly {
			return Run{}, ErrNoRun
		}
		return runs[i], nil
	}
	return Run{}, &UnknownRunError{ID: id, Latest: runs[0].Started.Run}
}

// owns reports whether a run is the project's, or builds the project's plan from the repository's root.
func (s Store) owns(run *event.RunStarted) bool {
	return run.Folder == s.Folder || run.Folder == "" && strings.HasPrefix(run.Plan, s.Folder+"/")
}

// UnknownRunError is returned for a run id that the store does not hold.
type UnknownRunError struct{ ID, Latest event.RunID }

func (e *UnknownRunError) Error() string {
	return fmt.Sprintf("there is no run %q; the latest is %s", e.ID, e.Latest)
}
