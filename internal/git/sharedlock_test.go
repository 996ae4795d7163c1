package git

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"pawl/internal/testkit/must"
)

func TestOnlyTheSharedLocksOfADeadPawlAreCleared(t *testing.T) {
	locked := time.Now().Add(-time.Hour)
	cases := map[string]struct {
		noted          time.Time
		alive, cleared bool
	}{
		"left by a write":          {noted: locked.Add(-time.Millisecond), cleared: true},
		"held by a live pawl":      {noted: locked.Add(-time.Millisecond), alive: true},
		"without a note":           {},
		"older than the note":      {noted: locked.Add(time.Minute)},
		"much later than the note": {noted: locked.Add(-time.Minute)},
	}
	for _, file := range []string{"packed-refs.lock", "reftable/tables.list.lock", "reftable/0x01-0x02-ab.ref.lock"} {
		for name, c := range cases {
			t.Run(file+" "+name, func(t *testing.T) {
				r := &Repo{Dir: t.TempDir(), reftable: filepath.Dir(file) == "reftable"}
				lock := filepath.Join(r.Dir, file)
				must.Do(os.Mkdir(r.notesDir(), 0o700))
				must.Do(os.MkdirAll(filepath.Dir(lock), 0o700))
				must.Do(os.WriteFile(lock, nil, 0o600))
				must.Do(os.Chtimes(lock, locked, locked))
				done := func() {}
				if !c.noted.IsZero() {
					done = r.noteSharedLock(lockPatience)
					note := filepath.Join(r.notesDir(), must.Get(os.ReadDir(r.notesDir()))[0].Name())
					if !c.alive {
						done()
						must.Do(os.WriteFile(note, nil, 0o600))
					}
					must.Do(os.Chtimes(note, c.noted, c.noted))
				}
				must.Do(r.ClearLocks())
				_, err := os.Stat(lock)
				must.Equal(t, err != nil, c.cleared)
				must.Equal(t, len(must.Get(os.ReadDir(r.notesDir()))) > 0, c.alive)
				done()
			})
		}
	}
}
