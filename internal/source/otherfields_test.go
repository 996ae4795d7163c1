package source

import (
	"strings"
	"testing"

	"pawl/internal/testkit/must"
)

func TestTheBuilderGetsATasksOwnKeys(t *testing.T) {
	const own = `"id": 1, "title": "A", "acceptance": ["It is blue"], "verify": "make blue", "points": 3, "updatedAt": "today"`
	for _, list := range []string{"userStories", "tasks"} {
		p, _ := Load(files{"t.json": `{"` + list + `": [{` + own + `}]}`}.fs(), "t.json", Options{})
		must.Equal(t, p.Tasks[0].Body, "# A\n\n## acceptance\n\n- It is blue\n\n## verify\n\nmake blue\n")
	}
}

func TestTaskMasterLeavesOutRetiredTasks(t *testing.T) {
	p, problems := Load(files{"t.json": `{"tasks": [{"id": 1, "status": "deprecated"}, {"id": 2}]}`}.fs(), "t.json", Options{})
	must.Equal(t, outline(p), "2")
	holds(t, problems.Error(), "warning: status: task 1 is left out: its status is deprecated")
}

func TestStoriesUnderAnotherName(t *testing.T) {
	f := files{"t.json": `{"tasks": [{"id": 1, "passes": true}, {"id": 2, "status": "done"}, {"id": 3, "passes": false}]}`}
	p, _ := Load(f.fs(), "t.json", Options{})
	must.Equal(t, outline(p), "1* 2*<1 3<2")
	must.Equal(t, f.record(t, p, finishAll(p)...)["t.json"], strings.Replace(f["t.json"], "false", "true", 1))
}
