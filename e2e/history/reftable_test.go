package history_test

import (
	"strings"
	"testing"

	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

func TestARunInAReftableRepository(t *testing.T) {
	if gitrepo.RefFormat() != "reftable" {
		t.Skip("this needs PAWL_TEST_REF_FORMAT=reftable, and a git that has it")
	}
	t.Parallel()
	w := harness.New(t, map[string]string{
		"pawl.yaml": "checks: {task: ['true']}\n" + harness.StandInSettings("./agent", false),
		"agent":     harness.StandIn,
		"PLAN.md":   "- [ ] One\n- [ ] Two\n",
	})
	must.Equal(t, w.Git("rev-parse", "--show-ref-format"), "reftable")
	w.Pawl(0, "run", "--task", "one")

	w.Git("worktree", "add", "--quiet", "../linked", "pawl/plan")
	must.Equal(t, strings.Contains(w.Pawl(3, "run"), "pawl/plan is checked out"), true)
	w.Git("worktree", "remove", "../linked")

	w.Git("gc", "--quiet", "--prune=now")
	w.Pawl(0, "run", "--merge")
	w.Pawl(0, "verify")
	w.Pawl(0, "clean")
	must.Equal(t, w.Git("ls-files", "one", "two"), "one\ntwo")
}
