package crash_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/event"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

var update = flag.Bool("update", false, "record testdata/format-1 afresh; never do so once that format is released")

// formatOne holds a finished run: its folder under runs, and the repository as a fast-import stream.
const formatOne = "testdata/format-1"

func record(t *testing.T) {
	if event.FormatVersion != 1 {
		t.Fatal("this pawl no longer writes format 1")
	}
	w := newProject(t)
	w.Pawl(0, "run")
	must.Get(0, os.RemoveAll(formatOne))
	must.Get(0, os.CopyFS(filepath.Join(formatOne, "runs"), os.DirFS(filepath.Join(storeOf(w).Dir, "runs"))))
	must.Get(0, os.WriteFile(filepath.Join(formatOne, "repository"), must.Get(w.Command("git", "fast-export", "main", branch).Output()), 0o644))
	for name, text := range filesIn(formatOne) {
		if strings.Contains(text, filepath.Dir(w.Dir)) {
			t.Errorf("%s holds a path of this machine", name)
		}
	}
}

func restored(t *testing.T) *harness.World {
	w := harness.New(t, map[string]string{})
	load := w.Command("git", "fast-import", "--quiet", "--force")
	load.Stdin = strings.NewReader(string(must.Get(os.ReadFile(filepath.Join(formatOne, "repository")))))
	if out, err := load.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	w.Git("reset", "--quiet", "--hard")
	must.Get(0, os.CopyFS(filepath.Join(storeOf(w).Dir, "runs"), os.DirFS(filepath.Join(formatOne, "runs"))))
	return w
}

func TestARunInFormatOneOpens(t *testing.T) {
	if *update {
		record(t)
	}
	t.Parallel()
	w := restored(t)
	status := w.Status()
	if status.State != event.RunComplete || status.CostUSD != 15 || len(status.Tasks) != 3 || status.Tasks[0].Attempts != 2 {
		t.Errorf("got %+v", status)
	}
	contains(t, w.Pawl(0, "verify"), "is intact", "3 commits")
	contains(t, w.Pawl(0, "log"), "escalating to sonnet/extended", "It is a draft.", "conflicts with")
	contains(t, w.Pawl(0, "log", "b/1"), "reviewer said")
	contains(t, w.Pawl(0, "diff", "c/1"), "+final")
	contains(t, w.Pawl(0, "resume"), "3 of 3 tasks complete")
	if _, err := os.Stat(filepath.Join(w.Out, "calls")); err == nil {
		t.Error("resuming the finished run called an agent")
	}
	w.Pawl(0, "merge")
	w.Pawl(0, "verify")
}
