package planning_test

import (
	"errors"
	"strings"
	"testing"

	"pawl/internal/core/dialog"
	"pawl/internal/planning"
	"pawl/internal/runner"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/sample"
)

func TestMain(m *testing.M) { sample.Main(m) }

func open(t *testing.T, s *sample.Sample, instruction string) (*planning.Planning, runner.Obstacle) {
	t.Helper()
	pl, obstacle, err := planning.Open(t.Context(), s.Project(), planning.Request{Instruction: instruction},
		runner.Listeners{})
	must.Succeed(t, err)
	return pl, obstacle
}

func TestAnOfferOutlastsItsProcessAndLandsOnceApproved(t *testing.T) {
	s := sample.New(t, map[string]string{"PLAN.md": ""})
	_, obstacle := open(t, s, "")
	must.Equal[runner.Obstacle](t, obstacle, planning.NoInstruction{})

	pl, _ := open(t, s, "Greet people")
	must.Succeed(t, errors.Join(pl.AskPlanner(t.Context()), pl.Close()))
	must.Match(t, "branches before approval", s.Git("branch", "--list", "pawl/*"), "")

	pl, _ = open(t, s, "")
	must.Equal(t, pl.State.Planning.Stage, dialog.Approve)
	must.Succeed(t, errors.Join(pl.Decide(t.Context(), pl.State.Planning.Unseen()), pl.Close()))
	run := &pl.State.Run
	must.Equal(t, must.Get(planning.Land(t.Context(), s.Project(), run.Run, pl.Flags, runner.Listeners{})), nil)
	if added := s.Git("diff", "main", string(run.Branch)); !strings.Contains(added, "Say hello") {
		t.Errorf("the run branch has gained:\n%s", added)
	}
}
