package crash_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

func TestWhatCannotBeStoredIsNotAnnounced(t *testing.T) {
	t.Parallel()
	const builder = `#!/bin/sh
touch "$OUT/building"
until [ -e "$OUT/go" ]; do sleep 0.02; done
echo '{"ok": false, "question": "Which colour?"}'
`
	settings := harness.StandInSettings("./builder.sh", false) + `notify: [{command: 'echo $PAWL_EVENT >> $OUT/told'}]
tasks:
  - {id: first, goal: Ask, check: test -f answer}
`
	// These make the ledger the largest file that pawl writes.
	for i := range 200 {
		settings += fmt.Sprintf("  - {id: later-%d, goal: Wait, check: test -f answer, depends_on: [first]}\n", i)
	}
	w := harness.New(t, map[string]string{"pawl.yaml": settings, "builder.sh": builder})
	running := w.Start("run")
	harness.Eventually(t, "the builder runs", func() bool {
		_, err := os.Stat(filepath.Join(w.Out, "building"))
		return err == nil
	})
	ledgers := must.Get(filepath.Glob(filepath.Join(storeOf(w).Dir, "runs", "*", "ledger.ndjson")))
	size := uint64(must.Get(os.Stat(ledgers[0])).Size())
	must.Succeed(t, unix.Prlimit(running.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: size}, nil))
	must.Succeed(t, os.WriteFile(filepath.Join(w.Out, "go"), nil, 0o644))

	_, output := running.End()
	if !strings.Contains(output, "writing the ledger") || strings.Contains(output, "Which colour?") {
		t.Errorf("want a failure to write the ledger, and no word of the question:\n%s", output)
	}
	told := func() string { return string(must.Get(os.ReadFile(filepath.Join(w.Out, "told")))) }
	must.Match(t, "notifications", told(), "failed\n")
	w.Pawl(3, "resume")
	must.Match(t, "notifications after a resume", told(), "failed\nwaiting\n")
}
