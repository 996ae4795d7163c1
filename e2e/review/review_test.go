// Package review_test drives the real binary through review, spec upkeep,
// pipelining, ndjson agents and the verification of a run's record.
package review_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/testkit/harness"
)

// TestMain puts testdata/bin on PATH, for the scripts and their agents.
func TestMain(m *testing.M) {
	bin, err := filepath.Abs("testdata/bin")
	if err == nil {
		err = os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func TestScripts(t *testing.T) {
	t.Parallel()
	harness.RunScripts(t, harness.Commands{"scripted": scripted, "calls": calls, "receipt": receipt})
}

// scripted [LINE...] writes a pawl.yaml with these lines, whose agent replays fixture.yaml.
func scripted(ts *testscript.TestScript, _ bool, lines []string) {
	text := "agents:\n  fake: {kind: scripted, command: [fixture.yaml]}\nroles: {builder: fake}\n" + strings.Join(lines, "\n") + "\n"
	ts.Check(os.WriteFile(ts.MkAbs("pawl.yaml"), []byte(text), 0o644))
}

// calls TASK WANT requires the task's finished agent calls to be WANT, each as KIND:ATTEMPT.ROUND.
func calls(ts *testscript.TestScript, _ bool, args []string) {
	_, steps, err := finishedSteps(ts.MkAbs("."))
	ts.Check(err)
	var got []string
	for _, step := range steps {
		if call := step.Call; call != nil && string(step.Task) == args[0] {
			got = append(got, fmt.Sprintf("%s:%d.%d", step.Kind, call.Attempt, call.Round))
		}
	}
	if text := strings.Join(got, " "); text != args[1] {
		ts.Fatalf("the calls were %q", text)
	}
}

// receipt TASK KIND prints the receipt of the task's last such step as one line, and sets $RECEIPT and $LEDGER.
func receipt(ts *testscript.TestScript, _ bool, args []string) {
	run, steps, err := finishedSteps(ts.MkAbs("."))
	ts.Check(err)
	var path string
	for _, step := range steps {
		if string(step.Task) == args[0] && string(step.Kind) == args[1] {
			path = run.ReceiptPath(step)
		}
	}
	var line bytes.Buffer
	ts.Check(json.Compact(&line, []byte(ts.ReadFile(path))))
	ts.Setenv("RECEIPT", path)
	ts.Setenv("LEDGER", run.Path())
	_, _ = fmt.Fprintln(ts.Stdout(), line.String())
}

func finishedSteps(checkout string) (run ledger.Run, finished []*event.Step, err error) {
	if run, err = harness.LatestRun(ledger.In(filepath.Join(checkout, ".git"))); err != nil {
		return run, nil, err
	}
	started := map[event.Key]*event.Step{}
	_, err = run.Replay(ledger.Mark{}, func(e event.Event) {
		switch fact := e.Fact.(type) {
		case *event.StepStarted:
			started[fact.Key] = &fact.Step
		case *event.StepFinished:
			if fact.Again == nil {
				finished = append(finished, started[fact.Key])
			}
		}
	})
	return run, finished, err
}
