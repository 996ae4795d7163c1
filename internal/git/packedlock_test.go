package git

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyPawlsOwnLockOnPackedRefsIsCleared(t *testing.T) {
	locked := time.Now().Add(-time.Hour)
	for name, c := range map[string]struct {
		noted   time.Time
		cleared bool
	}{
		"left by a deletion":       {locked.Add(-time.Millisecond), true},
		"without a note":           {},
		"older than the note":      {locked.Add(time.Minute), false},
		"much later than the note": {locked.Add(-time.Minute), false},
	} {
		t.Run(name, func(t *testing.T) {
			r := &Repo{Dir: t.TempDir()}
			lock := filepath.Join(r.Dir, "packed-refs.lock")
			check(os.Mkdir(r.notesDir(), 0o700))
			check(os.WriteFile(lock, nil, 0o600))
			check(os.Chtimes(lock, locked, locked))
			if !c.noted.IsZero() {
				r.noteDeletion()
				check(os.Chtimes(filepath.Join(r.notesDir(), must(os.ReadDir(r.notesDir()))[0].Name()), c.noted, c.noted))
			}
			check(r.ClearPackedLock())
			_, err := os.Stat(lock)
			equal(t, err != nil, c.cleared)
			equal(t, len(must(os.ReadDir(r.notesDir()))), 0)
		})
	}
}
