// Package taskmaster is the source for Task Master's tasks.json.
package taskmaster

import (
	"io/fs"
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
)

// Format names these plans.
const Format plan.Format = "taskmaster"

// Source implements source.Source.
type Source struct{}

// About describes the source.
func (Source) About() planfile.About {
	return planfile.About{
		Formats:     []plan.Format{Format},
		FolderFiles: []string{"tasks.json", "tasks/tasks.json"},
		Rank:        40,
	}
}

// Candidates looks where Task Master keeps its file, and where its early versions did.
func (Source) Candidates(fsys fs.FS) []string {
	return planfile.Glob(fsys, ".taskmaster/tasks/tasks.json", "tasks/tasks.json")
}

// Recognises takes a list of tasks with ids. An editor's or a build tool's tasks.json has a list without them.
func (Source) Recognises(target *planfile.Target) bool {
	return slices.ContainsFunc(listsByTag(target.Root), hasIDs)
}

func hasIDs(list jsonplan.Member) (found bool) {
	list.Value.ForEach(func(_, task gjson.Result) bool {
		found = jsonplan.Members(task).Get("id").Exists()
		return !found
	})
	return found
}

// Load reads the tasks of one tag.
func (Source) Load(target *planfile.Target) (*plan.Plan, plan.Problems) {
	d := jsonplan.Parse(target.Path, target.Content)
	lists := listsByTag(d.Root)
	p := &plan.Plan{Format: Format, Tag: chooseTag(d, lists, target.Tag)}
	p.Tasks = readTasks(d, lists.Exact(p.Tag))
	var requirements []string
	for _, name := range []string{"docs", "scripts"} {
		dir := path.Join(path.Dir(target.Path), "..", name)
		requirements = append(requirements, planfile.FilesNamed(target.FS, dir, "prd.md", "prd.txt")...)
	}
	planfile.PlaceInFile(p, target, requirements...)
	return p, d.Problems
}

// Mark sets the status of the tasks to done.
func (Source) Mark(changes *planfile.Changes, p *plan.Plan, marks []planfile.Mark) error {
	list := func(root gjson.Result) gjson.Result { return listsByTag(root).Exact(p.Tag) }
	return jsonplan.MarkEntries(changes, p.Path, marks, list, markTask)
}

// markTask also marks the open subtasks, as Task Master does.
func markTask(content string, task jsonplan.Object) []jsonplan.Splice {
	if jsonplan.IsStatus(jsonplan.Scalar(task.Get("status")), jsonplan.DoneStatuses) {
		return nil
	}
	splices := []jsonplan.Splice{jsonplan.SetMember(content, task, "status", `"done"`)}
	for _, sub := range jsonplan.Items(task.Get("subtasks")) {
		if status := jsonplan.Members(sub).Get("status"); jsonplan.IsStatus(status.Str, openStatuses) {
			splices = append(splices, jsonplan.Replace(status, `"done"`))
		}
	}
	return splices
}
