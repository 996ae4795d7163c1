package step_test

import (
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/runner"
	"pawl/internal/step"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/sample"
)

func TestMain(m *testing.M) { sample.Main(m) }

// bench performs the steps that the core asks for, one at a time, with no engine or ledger.
type bench struct {
	*sample.Sample
	state     *core.State
	plan      *plan.Plan
	performer *step.Performer
}

func newBench(t *testing.T, files map[string]string) *bench {
	s := sample.New(t, files)
	session, _, err := runner.Open(t.Context(), s.Project(), runner.Request{}, runner.Listeners{})
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, session.Close()) })
	return &bench{Sample: s, state: session.State, plan: session.Plan(), performer: session.Performer}
}

// until performs steps up to the next one of a kind, and gives that one's result.
func (b *bench) until(t *testing.T, kind event.StepKind) event.Result {
	t.Helper()
	for {
		now := time.Now()
		next, ok := b.state.Next(now)
		if !ok {
			t.Fatalf("there is no %s step", kind)
		}
		b.state.Record(&event.StepStarted{Step: next}, now)
		result := b.performer.Perform(t.Context(), step.Job{Job: b.state.Job(next, b.plan.Find, now), Plan: b.plan})
		b.state.Record(b.state.Judge(next.Key, result, now), now)
		if next.Kind == kind {
			return result
		}
	}
}

func TestEachStepOfATaskGivesItsOutputAndOnlyLandingMovesTheBranch(t *testing.T) {
	b := newBench(t, map[string]string{"PLAN.md": "- [ ] T001 Write one\n"})
	built := must.Get(event.Unpack[core.BuildOutput](b.until(t, event.StepBuild).Output))
	must.Equal(t, built.Changed, []string{"one.txt"})
	checked := must.Get(event.Unpack[core.CheckOutput](b.until(t, event.StepCheck).Output))
	must.Equal(t, checked.Checks[0].Outcome, event.Passed)
	must.Equal(t, b.until(t, event.StepReview).Reply.Verdict, event.Approved)

	gated := must.Get(event.Unpack[core.GateOutput](b.until(t, event.StepGate).Output))
	commit := string(gated.Landings[0].Rev.Commit)
	must.Equal(t, b.Git("show", commit+":PLAN.md"), "- [X] T001 Write one")
	must.Equal(t, b.Git("rev-parse", sample.Branch), b.Git("rev-parse", "main"))

	must.Equal(t, b.until(t, event.StepLand).Fault, nil)
	must.Equal(t, b.Git("rev-parse", sample.Branch), commit)
	must.Equal(t, b.Git("status", "--porcelain"), "")
}

func TestABuildersEditsOfThePlanAreUndone(t *testing.T) {
	b := newBench(t, map[string]string{"agent.yaml": `- {role: builder, write: {one.txt: "1", PLAN.md: "- [x] All"}}`})
	built := must.Get(event.Unpack[core.BuildOutput](b.until(t, event.StepBuild).Output))
	must.Equal(t, built.Dropped, []string{"PLAN.md"})
	must.Equal(t, built.Changed, []string{"one.txt"})
}

func TestAFullDiskWaitsForAPersonAndAnUnknownErrorIsTriedAgain(t *testing.T) {
	must.Equal(t, step.Classify(fmt.Errorf("write: %w", syscall.ENOSPC)).Class, event.SetupFault)
	must.Equal(t, step.Classify(errors.New("odd")).Class, event.ProcessFault)
}
