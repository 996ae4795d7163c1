package query_test

import (
	"testing"
	"time"

	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
)

func TestAFollowerReportsEachChangeOnceAndOnlyWholeLines(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p := &project.Project{Store: ledger.In(t.TempDir())}
	run := p.Store.Place(event.RunStarted{Format: event.FormatVersion, Run: "r1", Branch: "pawl/plan"})
	ok(run.Create())
	journal, err := engine.OpenJournal(run)
	ok(err)
	defer func() { ok(journal.Close()) }()
	follower := query.Follow(p, run)
	expect := func(after string, change bool, action string) {
		t.Helper()
		for _, want := range []bool{change, false} {
			changed, err := follower.Poll()
			ok(err)
			if got, _ := follower.Action("a"); changed != want || got.Text != action {
				t.Fatalf("after %s: changed %v and action %q, want %v and %q", after, changed, got.Text, want, action)
			}
		}
	}

	lock, err := p.Store.Lock("pawl/plan")
	ok(err)
	expect("the lock", true, "")
	build := event.Step{
		Key: "k", Kind: event.StepBuild, Task: "a",
		Call: &event.Call{Begins: &event.Position{Stage: event.StageBuild}},
	}
	ok(journal.Commit(&run.Started, &event.PlanLoaded{Tasks: []event.PlannedTask{{Task: plan.Task{ID: "a"}}}},
		&event.RunOpened{}, &event.StepStarted{Step: build}))
	expect("the start", true, "")

	transcript := run.Log("k", ledger.Transcript)
	defer transcript.Close()
	for _, write := range []struct {
		text, action string
		change       bool
	}{
		{`{"text": "one"}` + "\n" + `{"text": "two"}` + "\n" + `{"text": "th`, "two", true},
		{`re`, "two", false},
		{`e"}` + "\n", "three", true},
		{`{"kind": "heartbeat", "text": "alive"}` + "\n", "three", false},
	} {
		_, _ = transcript.Write([]byte(write.text))
		expect(write.text, write.change, write.action)
	}

	ok(journal.Commit(journal.State.Judge("k", event.Result{Interrupted: true}, time.Now())))
	expect("the step's end", true, "")
	ok(lock.Release())
	expect("the release", true, "")
	if recent := follower.Recent(); follower.Look().Going() || len(recent) != 1 || recent[0].Task != "a" {
		t.Errorf("going %v, with the story %v", follower.Look().Going(), recent)
	}
}
