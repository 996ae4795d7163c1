package queue

import (
	"cmp"
	"path"
	"strconv"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
)

// AddFixes puts new tasks at the end of the fixes of the queue's release.
func (Source) AddFixes(c *planfile.Changes, p *plan.Plan, fixes []plan.Task) error {
	dir := path.Join(releaseOf(p.Tasks[0].File), fixesDir)
	order := path.Join(dir, orderFile)
	return c.EditOrCreate(order, func(content string) (string, error) {
		d := jsonplan.Parse(order, cmp.Or(content, "{\n  \"todo\": [],\n  \"done\": []\n}\n"))
		root := jsonplan.Members(d.Root)
		if d.Problems == nil && len(root) == 0 {
			d.Fail(d.Root, "todo", `the queue has no list of tasks to do; write {"todo": [], "done": []}`)
		}
		if d.Problems != nil {
			return "", d.Problems
		}
		return cmp.Or(writer{c, d, root, dir}.add(p, fixes), content), nil
	})
}

// add writes the files of new tasks, and gives the order file with their
// entries, or "" if there are none.
func (q writer) add(p *plan.Plan, tasks []plan.Task) string {
	list, state := "todo", ""
	if isOneList(q.root) {
		list, state = "tasks", statePending
	}
	content := q.order.Content
	l := jsonplan.LayoutOf(content, 1, q.root.Get(list), q.root.Get("done"))
	open, done := indexEntries(q.root.Get(list)), indexEntries(q.root.Get("done"))
	isTaken := func(id plan.TaskID) bool {
		_, inPlan := p.Index[id]
		_, isOpen := open.find(id)
		_, isDone := done.find(id)
		return inPlan || isOpen || isDone
	}
	var raws []string
	for _, t := range tasks {
		text := planfile.AsText(planfile.TaskText("Task: "+t.Title, t.Body))
		if name, isNew := q.freeName(planfile.Slug(t.Title), string(text), isTaken); isNew {
			q.changes.Files[path.Join(q.dir, state, name)] = text
			raws = append(raws, l.Object("task", name, "group", cmp.Or(t.Group, "Fixes"),
				"model", t.Start.Model, "thinking", string(t.Start.Thinking)))
		}
	}
	if raws == nil {
		return ""
	}
	return jsonplan.ApplySplices(content, []jsonplan.Splice{l.AppendTo(content, q.root, list, raws)})
}

// freeName adds a number to stem until the name is unused, or is that of a file which already holds text.
func (q writer) freeName(stem, text string, isTaken func(plan.TaskID) bool) (name string, isNew bool) {
	for id, n := stem, 2; ; id, n = stem+"-"+strconv.Itoa(n), n+1 {
		name = id + ".md"
		state, found := stateOf(q.dir, name, q.changes.Exists)
		if !found && !isTaken(plan.TaskID(id)) {
			return name, true
		}
		if content, err := q.changes.Read(path.Join(q.dir, state, name)); err == nil && content == text {
			return name, false
		}
	}
}
