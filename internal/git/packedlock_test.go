package git

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"pawl/internal/testkit/must"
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
			must.Do(os.Mkdir(r.notesDir(), 0o700))
			must.Do(os.WriteFile(lock, nil, 0o600))
			must.Do(os.Chtimes(lock, locked, locked))
			if !c.noted.IsZero() {
				r.noteDeletion()
				must.Do(os.Chtimes(filepath.Join(r.notesDir(), must.Get(os.ReadDir(r.notesDir()))[0].Name()), c.noted, c.noted))
			}
			must.Do(r.ClearPackedLock())
			_, err := os.Stat(lock)
			must.Equal(t, err != nil, c.cleared)
			must.Equal(t, len(must.Get(os.ReadDir(r.notesDir()))), 0)
		})
	}
}
