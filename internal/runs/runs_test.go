package runs_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/runs"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/sample"
)

func TestMain(m *testing.M) { sample.Main(m) }

func TestFindTakesTheRunLastWrittenAndNewestTheOneLastBegun(t *testing.T) {
	p := &project.Project{Store: ledger.In(t.TempDir())}
	for i, id := range []event.RunID{"old", "new"} {
		run := p.Store.Place(event.RunStarted{Format: event.FormatVersion, Run: id, Branch: "pawl/plan"})
		must.Do(run.Create())
		journal := must.Get(engine.OpenJournal(run))
		must.Do(errors.Join(journal.Commit(&run.Started), journal.Close()))
		written := time.Now().Add(-time.Duration(i) * time.Hour)
		must.Do(os.Chtimes(run.Path(), written, written))
	}
	must.Equal(t, must.Get(runs.Find(p, "")).Started.Run, "old")
	must.Equal(t, must.Get(runs.Find(p, "new")).Started.Run, "new")
	must.Equal(t, must.Get(runs.Newest(p, func(*event.RunStarted) bool { return true })).Started.Run, "new")
	_, err := runs.Find(p, "other")
	_, unknown := errors.AsType[*runs.UnknownRunError](err)
	must.Equal(t, unknown, true)
}

func TestABranchIsMergedByAnyMeansOrDeleted(t *testing.T) {
	s := sample.New(t, nil)
	state := s.Run(runner.Request{})
	expect := func(after string, want core.Fate, unmerged int) {
		t.Helper()
		must.Match(t, "the fate after "+after, runs.FateNow(t.Context(), s.Project(), state), want)
		must.Match(t, "unmerged runs after "+after, len(must.Get(runs.Unmerged(t.Context(), s.Project()))), unmerged)
	}
	other := s.Commit(map[string]string{"other.txt": "x"})
	expect("another commit", core.Ongoing, 1)
	s.Git("merge", "--squash", sample.Branch)
	s.Commit(nil)
	expect("a squash", core.Merged, 0)
	s.Commit(map[string]string{"one.txt": "edited"})
	expect("an edit of the squashed work", core.Merged, 0)
	s.Git("reset", "--hard", string(other.Commit))
	s.Git("branch", "-D", sample.Branch)
	expect("deleting it", core.Deleted, 0)
}
