package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"pawl/internal/event"
	"pawl/internal/runner"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/sample"
)

func TestMain(m *testing.M) { sample.Main(m) }

func obstacleTo(t *testing.T, s *sample.Sample, request runner.Request) runner.Obstacle {
	t.Helper()
	session, obstacle, err := runner.Open(t.Context(), s.Project(), request, runner.Listeners{})
	must.Succeed(t, err)
	if session != nil {
		t.Fatal("the run opened", session.Close())
	}
	return obstacle
}

func TestWhatAPersonCanPutRightIsAnObstacleAndNoError(t *testing.T) {
	for _, c := range []struct {
		committed, edited map[string]string
		want              runner.Obstacle
	}{
		{committed: map[string]string{"PLAN.md": ""}, want: runner.NoPlan{}},
		{committed: map[string]string{"PLAN.md": "- [x] Done\n"}, want: runner.NothingToDo{}},
		{committed: map[string]string{"tasks.md": sample.Plan}, want: runner.SeveralPlans{}},
		{edited: map[string]string{"PLAN.md": "- [ ] Other\n"}, want: runner.Uncommitted{}},
	} {
		s := sample.New(t, c.committed)
		s.Write(c.edited)
		must.Equal(t, fmt.Sprintf("%T", obstacleTo(t, s, runner.Request{})), fmt.Sprintf("%T", c.want))
		must.Equal(t, s.Git("branch", "--list", "pawl/*"), "")
	}
}

func TestARunTakesInAnEditedPlanAndIsMerged(t *testing.T) {
	s := sample.New(t, map[string]string{"PLAN.md": "- [ ] T001 Write one\n"})
	first := s.Run(runner.Request{})
	s.Commit(map[string]string{"PLAN.md": sample.Plan})
	second := s.Run(runner.Request{})
	must.Equal(t, second.Run.Run, first.Run.Run)
	must.Equal(t, second.Closed, event.RunComplete)

	must.Equal(t, must.Get(runner.Merge(t.Context(), s.Project(), "", false, runner.Listeners{})), runner.Merged{})
	must.Equal(t, s.Read("PLAN.md"), strings.ReplaceAll(sample.Plan, "[ ]", "[X]"))
	must.Equal(t, s.Read("one.txt")+s.Read("more.txt"), "1\nmore\n")
	must.Equal[runner.Obstacle](t, obstacleTo(t, s, runner.Request{Resume: true}),
		runner.AlreadyMerged{Branch: sample.Branch})
}
