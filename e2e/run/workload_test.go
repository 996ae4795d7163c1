package run_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/plan"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/workload"
)

// graphAgent notes any dependency whose code is absent from its workspace.
const graphAgent = `#!/bin/sh
echo "$PAWL_TASK" >> "$OUT/calls"
while read -r task needs; do
	[ "$task" = "$PAWL_TASK" ] || continue
	for need in $needs; do [ -f "code/$need" ] || echo "$task lacks $need" >> "$OUT/lacking"; done
done < needs
mkdir -p "code/${PAWL_TASK%/*}"
echo "$PAWL_TASK" > "code/$PAWL_TASK"
`

func ownCheck(id plan.TaskID) string { return "test -f code/" + string(id) }

// sharedCheck is for a large graph. The gate runs each distinct check of the landed tasks again, so with checks of
// their own the work grows with the square of their number.
func sharedCheck(plan.TaskID) string { return "test -d code" }

func TestGraphsLandEachTaskOnce(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"random", "feature", "project"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			graph, err := workload.Random(7, 4), error(nil)
			if name != "random" {
				graph, err = workload.Load(name)
			}
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip("the sample workloads are absent")
			} else if err != nil {
				t.Fatal(err)
			}
			check := ownCheck
			if name == "project" {
				check = sharedCheck
			}
			landsOnce(t, graph, check)
		})
	}
}

func landsOnce(t *testing.T, graph workload.Workload, check func(plan.TaskID) string) {
	files := graph.Files(check)
	ids, needs := needsOf(graph)
	files["needs"], files["agent.sh"], files["notes"] = needs, []byte(graphAgent), []byte("committed\n")
	files["pawl.yaml"] = []byte(harness.StandInSettings("./agent.sh", false))
	w := harness.New(t, files)
	soil(w)
	before := checkoutOf(t, w)

	run := w.Start("run")
	// The harness's patience is for one wait, not for hundreds of tasks.
	for left := len(ids) - 1; left > 0; left -= 50 {
		run.Await(fmt.Sprintf(`Remaining: %d\n`, left))
	}
	run.Expect(0)

	if diff := cmp.Diff(before, checkoutOf(t, w)); diff != "" {
		t.Errorf("the checkout changed:\n%s", diff)
	}
	calls, _ := os.ReadFile(filepath.Join(w.Out, "calls"))
	for what, text := range map[string]string{
		"calls":   string(calls),
		"commits": w.Git("log", "--format=%(trailers:key=Pawl-Task,valueonly)", "main..pawl/specs-tasks"),
		"files":   w.Git("ls-tree", "-r", "--name-only", "pawl/specs-tasks:code"),
	} {
		if diff := cmp.Diff(ids, slices.Sorted(strings.FieldsSeq(text))); diff != "" {
			t.Errorf("%s are not one for each task:\n%s", what, diff)
		}
	}
	if lacking, err := os.ReadFile(filepath.Join(w.Out, "lacking")); err == nil {
		t.Errorf("%s", lacking)
	}
}

// needsOf gives the sorted ids, and a line for each task with its dependencies.
func needsOf(graph workload.Workload) (ids []string, needs []byte) {
	tasks, sets := graph.Plan()
	for _, task := range tasks {
		deps := slices.Clone(task.DependsOn)
		for _, set := range sets {
			if slices.Contains(task.After, set.ID) {
				deps = append(deps, set.Tasks...)
			}
		}
		ids, needs = append(ids, string(task.ID)), fmt.Appendln(needs, task.ID, strings.Trim(fmt.Sprint(deps), "[]"))
	}
	slices.Sort(ids)
	return ids, needs
}

// soil leaves a stash, and staged, unstaged and untracked changes.
func soil(w *harness.World) {
	w.Write("notes", "stashed\n")
	w.Git("stash", "--quiet")
	w.Write("notes", "staged\n")
	w.Git("add", "notes")
	w.Write("notes", "unstaged\n")
	w.Write("untracked", "mine\n")
}

// checkoutOf gives the bytes of the user's files, and of git's record of them.
func checkoutOf(t *testing.T, w *harness.World) map[string]string {
	state := map[string]string{"refs": w.Git("rev-parse", "--symbolic-full-name", "HEAD") + w.Git("reflog", "main", "refs/stash")}
	names := strings.Split(w.Git("ls-files", "--cached", "--others"), "\n")
	for _, name := range append(names, ".git/index", ".git/HEAD", ".git/config") {
		content, err := os.ReadFile(filepath.Join(w.Dir, name))
		if err != nil {
			t.Fatal(err)
		}
		state[name] = string(content)
	}
	return state
}
