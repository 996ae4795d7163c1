package checklist

import (
	"testing"

	"pawl/internal/plan"
)

func TestTasksWrittenAsHeadings(t *testing.T) {
	for content, want := range map[string]string{
		"### T1: A\nText.\n### T2: B\n## Checklist\n- [x] Ids are unique\n":          "speckit T1 T2<T1",
		"### ✅ T1 A\n### T2 [X] B\n### T3: C ✅ COMPLETED\n### T4: Show ✅ in a row\n": "speckit T1! T2! T3! T4",
		"### T1 A ✅\n- [ ] a step\n### [ ] T2 B\n":                                   "speckit T1 T2<T1",
		"## T1 A\nDepends on: None\n## T2 B\nDepends on: Phase 1\n":                  "speckit T1 T2<T1",
		"### Task 1: A\n**Status**: done\n### Task 2: B ✅\n### Task 3: C\n" +
			"### Task 4: D\nDepends on: Task 3\n": "ralphex 1! 2! 3 4<3",
	} {
		if p, _ := Read("specs/a/tasks.md", []byte(content)); p == nil || graph(p) != want {
			t.Errorf("%q gives %+v, want %s", content, p, want)
		}
	}
	if p, _ := Read("report.md", []byte("### T1: passed\n### T2: passed\n")); p != nil {
		t.Errorf("a report is read as %s", graph(p))
	}
}

func TestAHeadingsOwnCheckboxIsTicked(t *testing.T) {
	got, err := Mark("tasks.md", []byte("### [ ] T1 A\n### T2 [ ] B\n"), []plan.TaskID{"T1", "T2"})
	if want := "### [X] T1 A\n### T2 [X] B\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
