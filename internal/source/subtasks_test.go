package source

import (
	"strings"
	"testing"

	"pawl/internal/testkit/must"
)

func TestSubtasksPassOnTheirDependencies(t *testing.T) {
	const needs3 = `{"id": 2, "subtasks": [{"id": 1, "dependencies": [3.1]}]}, `
	for tasks, want := range map[string][2]string{
		needs3 + `{"id": 3}`: {"3 2<3"},
		needs3 + `{"id": 3, "subtasks": [{"id": 1, "status": "done"}]}`:        {"2 3<2"},
		needs3 + `{"id": 3, "dependencies": [2]}`:                              {"2 3<2", "task 2 will not wait for subtask 3.1, whose"},
		needs3 + `{"id": 3, "subtasks": [{"id": 2, "dependencies": ["2.1"]}]}`: {"2 3<2", "task 2 will not wait for subtask 3.1, whose"},
		needs3 + `{"id": 4}`: {"2 4<2", "subtask 3.1, which does not exist"},
		`{"id": 2, "dependencies": [3]}, {"id": 3, "subtasks": [{"dependencies": ["2.1"]}]}`: {"3 2<3", "task 3 will not wait"},
		`{"id": 2, "subtasks": [{"dependencies": [null, "2.1", 3]}]}, {"id": 3}`:             {"2 3<2", "a dependency is null"},
	} {
		p, problems := Load(files{"t.json": `{"tasks": [` + tasks + `]}`}.fs(), "t.json", Options{})
		must.Match(t, tasks, outline(p), want[0])
		must.Match(t, tasks+" warnings", len(problems), min(len(want[1]), 1))
		holds(t, problems.Error(), want[1])
	}
}

func TestCurrentTag(t *testing.T) {
	const tagged = `{"master": {"tasks": [{"id": 1}]}, "a": {"tasks": [{"id": 1}]}, "b": {"tasks": []}}`
	for state, want := range map[string]string{
		`{"currentTag": "a"}`: "a", `{"currentTag": "master"}`: "", `{"currentTag": "gone"}`: "", `{}`: "b", `{`: "b",
	} {
		f := files{
			"app/.taskmaster/tasks/tasks.json": tagged, "app/PLAN.md": "- [ ] A\n",
			"app/.taskmaster/state.json": state, "app/.taskmaster/config.json": `{"global": {"defaultTag": "b"}}`,
		}
		must.Match(t, state, CurrentTag(f.fs(), "app/.taskmaster"), want)
		must.Match(t, state+" for a checklist", CurrentTag(f.fs(), "app/PLAN.md"), "")
	}
}

func TestManyWarningsHideNoError(t *testing.T) {
	nulls := strings.Repeat("null, ", 60)
	_, problems := Load(files{"t.json": `{"tasks": [{"id": 1, "dependencies": [` + nulls + `9]}]}`}.fs(), "t.json", Options{})
	holds(t, problems.Error(), "warning: and 10 more", `depends on task "9"`)
}
