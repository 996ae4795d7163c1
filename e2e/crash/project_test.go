// Package crash_test kills the real binary, fills its disk and floods it, and
// checks that the run and its record come through.
package crash_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/ledger"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

const branch = "pawl/specs-tasks"

// filesIn reads every file under dir.
func filesIn(dir string) map[string]string {
	files, fsys := map[string]string{}, os.DirFS(dir)
	return must.Get(files, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(must.Get(fs.ReadFile(fsys, name)))
		}
		return err
	}))
}

// newProject gives testdata/project, whose run has an escalation, a review round and a conflict.
func newProject(t testing.TB) *harness.World {
	t.Helper()
	return harness.New(t, filesIn(filepath.Join("testdata", "project")))
}

func storeOf(w *harness.World) ledger.Store { return ledger.In(filepath.Join(w.Dir, ".git")) }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
