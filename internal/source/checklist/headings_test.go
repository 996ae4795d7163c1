package checklist

import (
	"strings"
	"testing"
	"testing/fstest"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
	"pawl/internal/testkit/must"
)

func TestTasksWrittenAsHeadings(t *testing.T) {
	for content, want := range map[string]string{
		"### T1: A\nText.\n### T2: B\n## Checklist\n- [x] Ids are unique\n":          "speckit T1 T2<T1",
		"### ✅ T1 A\n### T2 [X] B\n### T3: C ✅ COMPLETED\n### T4: Show ✅ in a row\n": "speckit T1! T2! T3! T4",
		"### T1 A ✅\n- [ ] a step\n### [ ] T2 B\n":                                   "speckit T1 T2<T1",
		"## T1 A\nDepends on: None\n## T2 B\nDepends on: Phase 1\n":                  "speckit T1 T2<T1",
		"### Task 1: A\n**Status**: done\n### Task 2: B ✅\n### Task 3: C\n" +
			"### Task 4: D\nDepends on: Task 3\n": "ralphex 1! 2! 3 4<3",
		"### [x] Task 1: A\n- Status: FIXED in May\n### [ ] Task 2: B\nStatus: Blocked\n":                    "ralphex 1! 2",
		"## [x] T1 A\nStatus: FIXED\n## T2 B\nStatus: ✅ Ready\n## T3 C\nStatus: Complete (ready to merge)\n": "speckit T1! T2 T3!",
	} {
		if p, _ := Read("specs/a/tasks.md", []byte(content)); p == nil || graph(p) != want {
			t.Errorf("%q gives %+v, want %s", content, p, want)
		}
	}
	if p, _ := Read("report.md", []byte("### T1: passed\n### T2: passed\n")); p != nil {
		t.Errorf("a report is read as %s", graph(p))
	}
}

func TestMarkingAHeadingAndTakingThatBack(t *testing.T) {
	headings := []string{"### Task N: A", "### [ ] Task N: A", "### TN A", "### [ ] TN A", "### Phase N", "### [ ] Phase N"}
	bodies := []string{"Text.", "Status: pending", "Status: Blocked by a", "status: open", "Status: ✅ Ready", "- [ ] a"}
	for _, heading := range headings {
		for _, body := range bodies {
			section := heading + "\n" + body + "\n"
			content := strings.Replace(section, "N", "1", 1) + strings.Replace(section, "N", "2", 1)
			before, _ := Read("tasks.md", []byte(content))
			changes := planfile.NewChanges(fstest.MapFS{"tasks.md": {Data: []byte(checkMarking(t, "tasks.md", content))}})
			var marks []planfile.Mark
			for _, task := range before.Tasks {
				marks = append(marks, planfile.Mark{Progress: plan.Progress{Task: task.ID}})
			}
			must.Succeed(t, Source{}.Reopen(changes, before, marks))
			after, _ := Read("tasks.md", changes.Files["tasks.md"])
			must.Match(t, content, graph(after), graph(before))
		}
	}
}

func TestAHeadingsOwnCheckboxIsTicked(t *testing.T) {
	got, err := Mark("tasks.md", []byte("### [ ] T1 A\n### T2 [ ] B\n"), []plan.TaskID{"T1", "T2"})
	if want := "### [X] T1 A\n### T2 [X] B\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
