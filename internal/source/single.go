package source

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/checklist"
)

// markFile records progress in a plan that is one file.
func markFile(p *plan.Plan, content string, marks []mark) (string, error) {
	done := make([]plan.TaskID, len(marks))
	for i, m := range marks {
		done[i] = m.Task
	}
	if p.Format != Ralph && p.Format != TaskMaster {
		marked, err := checklist.Mark(p.Path, []byte(content), done)
		return string(marked), err
	}
	d := parseJSON(p.Path, content)
	if d.problems != nil {
		return "", d.problems
	}
	if p.Format == Ralph {
		return markEntries(d, storyList(members(d.root)), done, markStory)
	}
	return markEntries(d, taskMasterLists(members(d.root)).exact(p.Tag), done, markTaskMasterTask)
}

// markEntries edits the entries of list that have the given ids.
func markEntries(d *document, list gjson.Result, done []plan.TaskID, edit func(content string, entry object) []splice) (string, error) {
	wanted := make(map[plan.TaskID]bool, len(done))
	for _, id := range done {
		wanted[id] = true
	}
	var splices []splice
	list.ForEach(func(_, value gjson.Result) bool {
		entry := members(value)
		if id := plan.TaskID(scalar(entry.get("id"))); wanted[id] {
			splices = append(splices, edit(d.content, entry)...)
			delete(wanted, id)
		}
		return len(wanted) > 0
	})
	if len(wanted) > 0 {
		return "", errGone(d.file, slices.Min(slices.Collect(maps.Keys(wanted))))
	}
	return applySplices(d.content, splices), nil
}

func errGone(file string, id plan.TaskID) error {
	return fmt.Errorf("%s no longer has task %q; put it back so that its progress can be recorded", file, id)
}

// hasDependencies is false for a plan whose order is all there is to go by.
func hasDependencies(tasks []plan.Task) bool {
	return slices.ContainsFunc(tasks, func(t plan.Task) bool { return len(t.DependsOn) > 0 })
}

// sortedBy gives tasks in the order of compare, which takes their positions.
func sortedBy(tasks []plan.Task, compare func(a, b int) int) []plan.Task {
	order := make([]int, len(tasks))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		if c := compare(a, b); c != 0 {
			return c
		}
		return a - b
	})
	sorted := make([]plan.Task, len(tasks))
	for i, from := range order {
		sorted[i] = tasks[from]
	}
	return sorted
}
