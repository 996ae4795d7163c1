package crash_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

const maxMemory = 100 << 20

// runWithin runs pawl under a cap of 512 MB, and requires its exit code and that no process of it held 100 MB.
func runWithin(t *testing.T, w *harness.World, code int, args ...string) string {
	t.Helper()
	cmd := w.Command("sh", append([]string{"-c", `ulimit -d 524288 && exec "$@"`, "sh", harness.Binary(t)}, args...)...)
	output, _ := cmd.CombinedOutput()
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	if t.Logf("pawl %s held %d MB", args[0], peak>>20); cmd.ProcessState.ExitCode() != code || peak > maxMemory {
		t.Errorf("pawl %v exited with %d:\n%.2000s", args, cmd.ProcessState.ExitCode(), output)
	}
	return string(output)
}

// The tests here are not parallel, and so run first: a child's peak starts at the size of the test that forks it.

func TestAGigabyteOfOutputNeedsLittleMemoryOrDisk(t *testing.T) {
	w := harness.New(t, map[string]string{
		// Half comes as lines, and half as one endless line on stderr.
		"flood": "#!/bin/sh\ntouch made\nyes " + strings.Repeat("flood ", 200) + " | head -c 536870912\n" +
			"head -c 536870912 /dev/zero >&2\necho; echo '{\"ok\": true}'\n",
		"pawl.yaml": "tasks: [{id: a, goal: Flood, check: 'test -e $OUT/once || { touch $OUT/once; ./flood; }'}]\n" +
			"agents: {loud: {kind: command, command: [./flood]}}\nroles: {builder: loud, reviewer: none}\n",
	})
	contains(t, runWithin(t, w, 0, "run"), "✓ a")
	var kept int64
	for _, path := range must.Get(filepath.Glob(filepath.Join(must.Get(harness.LatestRun(storeOf(w))).Dir, "*", "*"))) {
		kept += must.Get(os.Stat(path)).Size()
	}
	if kept > 50<<20 {
		t.Errorf("%d bytes were kept", kept)
	}
}

func TestAGigabyteFileIsRefusedUnread(t *testing.T) {
	for file, args := range map[string][]string{
		"specs/tasks/a/01-write.md": {"validate"}, "pawl.yaml": {"run"},
		"tasks.md": {"validate", "tasks.md"}, "prd.json": {"validate", "prd.json"},
	} {
		w := newProject(t)
		w.Write(file, "")
		must.Get(0, os.Truncate(filepath.Join(w.Dir, file), 1<<30))
		contains(t, runWithin(t, w, 2, args...), file, "10 MiB")
	}
}

func TestAnAliasBombIsRefused(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name <= 'n'; name++ {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
	}
	for file, text := range map[string]string{
		"pawl.yaml":                 bomb + "protect: *n\n",
		"specs/tasks/a/01-write.md": "---\n" + bomb + "task: 1\nstatus: pending\nbackpressure: x\nfiles: *n\n---\n# Bomb\n",
	} {
		w := newProject(t)
		w.Write(file, text)
		w.Commit("Add a bomb")
		contains(t, runWithin(t, w, 2, "run"), file, "aliases")
	}
}
