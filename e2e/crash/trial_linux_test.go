package crash_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/runs"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

// trial is one run of the project, through any number of blows.
type trial struct {
	*harness.World
	t *testing.T
	// endings wait for each traced pawl and all of its descendants, and give what it printed.
	endings []func() string
	// answered holds how often each key had been called when its answer was first seen stored.
	answered map[string]int
	receipts map[string]string
}

func newTrial(t *testing.T) *trial {
	tr := &trial{World: newProject(t), t: t, answered: map[string]int{}, receipts: map[string]string{}}
	// With its first block in place, the agents' log outlasts a full disk.
	tr.check(os.WriteFile(filepath.Join(tr.Out, "calls"), []byte("\n"), 0o644))
	return tr
}

func (tr *trial) check(err error) {
	tr.t.Helper()
	if err != nil {
		tr.t.Fatal(err)
	}
}

// drive runs or resumes the plan under the tracer. It returns as soon as pawl
// itself has ended, so that the next one meets whatever is still dying.
func (tr *trial) drive(o order) (ended report) {
	tr.t.Helper()
	verb := "resume"
	if _, err := harness.LatestRun(storeOf(tr.World)); errors.Is(err, runs.ErrNoRun) {
		verb = "run"
	}
	o.GitDir = filepath.Join(tr.Dir, ".git")
	cmd := tr.Command(must.Get(os.Executable()), asTracer, string(must.Get(json.Marshal(o))), harness.Binary(tr.t), verb)
	var output bytes.Buffer
	cmd.Stderr = &output
	reports := must.Get(cmd.StdoutPipe())
	tr.check(cmd.Start())
	// The tracer's death takes all that it traces with it.
	watchdog := time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Kill() })
	err := json.NewDecoder(reports).Decode(&ended)
	gone := make(chan error, 1)
	go func() { gone <- cmd.Wait() }()
	tr.endings = append(tr.endings, sync.OnceValue(func() string {
		if err := <-gone; !watchdog.Stop() || err != nil {
			tr.t.Errorf("pawl %s hung, or left a process behind: %v", verb, err)
		}
		return output.String()
	}))
	if err != nil {
		text := tr.story()
		if strings.Contains(text, "tracer: operation not permitted") {
			tr.t.Skip("ptrace is not permitted here")
		}
		tr.t.Fatalf("the tracer gave no report: %v\n%s", err, text)
	}
	tr.noteFinished()
	return ended
}

// story waits until no process is left, and gives all that pawl printed.
func (tr *trial) story() string {
	var parts []string
	for _, end := range tr.endings {
		parts = append(parts, end())
	}
	return strings.Join(parts, "--------\n")
}

// noteFinished requires that what was finished before is as it was, and notes what is finished now.
func (tr *trial) noteFinished() {
	tr.t.Helper()
	calls := string(must.Get(os.ReadFile(filepath.Join(tr.Out, "calls"))))
	for key, times := range tr.answered {
		if now := strings.Count(calls, key); now != times {
			tr.t.Errorf("the agent was asked again for %s, which it had answered", key)
		}
	}
	for path, text := range tr.receipts {
		if now, _ := os.ReadFile(path); string(now) != text {
			tr.t.Errorf("the step of %s ran again:\n%s", path, text)
		}
	}
	runs := filepath.Join(storeOf(tr.World).Dir, "runs", "*")
	for _, path := range must.Get(filepath.Glob(filepath.Join(runs, "steps", "[^.]*"+string(ledger.Answer)))) {
		if key := strings.TrimSuffix(filepath.Base(path), string(ledger.Answer)); bytes.Contains(must.Get(os.ReadFile(path)), []byte(`"verdict"`)) {
			tr.answered[key] = strings.Count(calls, key)
		}
	}
	for _, path := range must.Get(filepath.Glob(filepath.Join(runs, "receipts", "[^.]*.json"))) {
		tr.receipts[path] = string(must.Get(os.ReadFile(path)))
	}
}

// result is what must not depend on the blows.
type result struct {
	// Files is the branch's tree, as a patch, without the times in its progress marks.
	Files string
	// Commits counts the commits of each task, and Setbacks the reasons for which work went back.
	Commits  map[string]int
	Setbacks map[event.Code]int
	// Calls counts the agents' distinct keys. Restarts and Repeats count steps that failed, or started after they had finished.
	Calls, Restarts, Repeats int
	CostUSD                  float64
	// Litter is changes to the user's checkout, and lock files in their repository.
	Litter string
}

var volatile = regexp.MustCompile(`(?m)^(index |\+orch_\w+_at: ).*$`)

// finish resumes the run undisturbed, and gives what came of it.
func (tr *trial) finish() result {
	tr.t.Helper()
	if ended := tr.drive(order{}); ended.Code != 0 {
		tr.t.Fatalf("the last pawl exited with %d:\n%s", ended.Code, tr.story())
	}
	return tr.result()
}

func (tr *trial) result() result {
	tr.t.Helper()
	tr.story()
	tr.Pawl(0, "verify")
	tr.Git("fsck", "--no-dangling")
	got := result{
		Files:   volatile.ReplaceAllString(tr.Git("diff", "main", branch), "$1"),
		Commits: map[string]int{}, Setbacks: map[event.Code]int{}, Litter: tr.Git("status", "--porcelain") + tr.lockFiles(),
	}
	for line := range strings.Lines(tr.Git("log", "--format=[%(trailers:key=Pawl-Task,valueonly,separator=%x2C)]", "main.."+branch)) {
		got.Commits[strings.Trim(line, "[]\n")]++
	}
	keys := map[string]bool{}
	for key := range strings.FieldsSeq(string(must.Get(os.ReadFile(filepath.Join(tr.Out, "calls"))))) {
		keys[key] = true
	}
	got.Calls = len(keys)
	finished := map[event.Key]bool{}
	must.Get(must.Get(harness.LatestRun(storeOf(tr.World))).Replay(ledger.Mark{}, func(e event.Event) {
		switch fact := e.Fact.(type) {
		case *event.StepStarted:
			if finished[fact.Key] {
				got.Repeats++
			}
		case *event.StepFinished:
			finished[fact.Key] = fact.Again == nil
			got.add(fact)
		}
	}))
	return got
}

func (r *result) add(done *event.StepFinished) {
	r.CostUSD += done.Result.Usage.CostUSD
	if fault := done.Result.Fault; fault != nil && fault.Code != event.CodeDiskFull {
		r.Restarts++
	}
	for _, move := range done.Transitions {
		if move.Why != nil {
			r.Setbacks[move.Why.Code]++
		}
	}
}

func (tr *trial) lockFiles() (names string) {
	tr.check(fs.WalkDir(os.DirFS(filepath.Join(tr.Dir, ".git")), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "pawl" {
			return fs.SkipDir
		} else if strings.HasSuffix(name, ".lock") {
			names += " " + name
		}
		return err
	}))
	return names
}

func (tr *trial) expect(want, got result, blows ...string) {
	tr.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" || tr.t.Failed() {
		tr.t.Errorf("after %q (-undisturbed +got):\n%s\n%s", blows, diff, tr.story())
	}
}

// reference is the undisturbed run, once a test has made one that passed.
var reference struct {
	sync.Mutex
	result result
	writes map[writeKind]int
}

// undisturbed runs the project once for all tests, and gives its result and how many writes it made.
func undisturbed(t *testing.T) (result, map[writeKind]int) {
	t.Helper()
	reference.Lock()
	defer reference.Unlock()
	if reference.writes == nil {
		reference.result, reference.writes = runUndisturbed(t)
	}
	return reference.result, reference.writes
}

func runUndisturbed(t *testing.T) (result, map[writeKind]int) {
	t.Helper()
	tr := newTrial(t)
	ended := tr.drive(order{})
	got := tr.result()
	contains(t, got.Files, "+a and b\n", "+- [x] a\n+- [x] b\n+- [x] c\n", "+status: complete\n")
	tr.expect(result{
		Files: got.Files, Commits: map[string]int{"a/1": 1, "b/1": 1, "c/1": 1}, Calls: 16, CostUSD: 16,
		Setbacks: map[event.Code]int{event.CodeCheckFailed: 1, event.CodeChangesRequested: 1, event.CodeConflict: 1},
	}, got)
	for _, kind := range writeKinds {
		if ended.Writes[kind] == 0 {
			t.Errorf("the tracer saw no write of the kind %s", kind)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	return got, ended.Writes
}
