package workload_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"pawl/internal/discovery"
	"pawl/internal/plan"
	"pawl/internal/testkit/workload"
)

func TestBoundsOfTheSharedWorkloads(t *testing.T) {
	for _, c := range []struct {
		name    string
		jobs    int
		review  bool
		seconds float64
	}{{"chain", 4, true, 15180}, {"feature", 4, false, 8264}, {"feature", 4, true, 8707}, {"project", 16, false, 12100}, {"project", 16, true, 12453}} {
		w, err := workload.Load(c.name)
		if errors.Is(err, fs.ErrNotExist) {
			t.Skip("../shared/workloads is absent")
		}
		if got := w.Bound(c.jobs, c.review).Seconds(); err != nil || got < c.seconds-1 || got > c.seconds+1 {
			t.Errorf("%+v: the bound is %v, %v", c, got, err)
		}
	}
}

func TestRandomFollowsItsSeed(t *testing.T) {
	if a := workload.Random(1, 7); !reflect.DeepEqual(a, workload.Random(1, 7)) || reflect.DeepEqual(a, workload.Random(2, 7)) {
		t.Error("a graph must depend on its seed and on nothing else")
	}
}

func TestFilesAreAValidPlan(t *testing.T) {
	w, dir := workload.Random(3, 12), t.TempDir()
	for name, data := range w.Files(func(id plan.TaskID) string { return `test -f "` + string(id) + `": # \n` }) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	units, err := discovery.Discover(filepath.Join(dir, "specs", "tasks"))
	found := 0
	for _, unit := range units {
		found += len(unit.Tasks)
	}
	if want := len(w.Durations()); err != nil || found != want {
		t.Errorf("found %d tasks, want %d: %v", found, want, err)
	}
}
