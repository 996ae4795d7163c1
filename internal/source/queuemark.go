package source

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
)

func recordQueues(c *changes, marks []mark) error {
	byOrder := map[string][]mark{}
	for _, m := range marks {
		byOrder[m.task.File] = append(byOrder[m.task.File], m)
	}
	for order, marks := range byOrder {
		err := c.edit(order, func(content string) (string, error) {
			d := parseJSON(order, content)
			if d.problems != nil {
				return "", d.problems
			}
			q := queueWriter{c, d, members(d.root), path.Dir(order)}
			if isOneList(q.root) {
				return q.moveFiles(marks)
			}
			return q.moveEntries(marks)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type queueWriter struct {
	changes *changes
	order   *document
	root    object
	dir     string
}

// entries is one list of an order file.
type entries struct {
	values   []gjson.Result
	position map[plan.TaskID]int
}

func indexEntries(list gjson.Result) entries {
	values := items(list)
	e := entries{values, make(map[plan.TaskID]int, len(values))}
	for i, value := range values {
		e.position[entryID(members(value))] = i
	}
	return e
}

// find allows for the prefix that tells a fix from a task of the same name.
func (e entries) find(id plan.TaskID) (int, bool) {
	if i, ok := e.position[id]; ok {
		return i, true
	}
	i, ok := e.position[plan.TaskID(strings.TrimPrefix(string(id), fixesDir+"/"))]
	return i, ok
}

// withRung gives an entry's text with the rung that its task ended on.
func withRung(entry gjson.Result, m mark) string {
	raw := entry.Raw
	if m.task.Stop || m.Rung.Model == "" {
		return raw
	}
	for _, setting := range [][2]string{{"model", m.Rung.Model}, {"thinking", string(m.Rung.Thinking)}} {
		if o := members(gjson.Parse(raw)); setting[1] != "" && !strings.EqualFold(o.get(setting[0]).Str, setting[1]) {
			raw = applySplices(raw, []splice{setMember(raw, o, setting[0], quote(setting[1]))})
		}
	}
	return raw
}

func rewrite(entries entries, raws map[int]string) []splice {
	var splices []splice
	for i, raw := range raws {
		splices = append(splices, replace(entries.values[i], raw))
	}
	return splices
}

// moveEntries records progress in a queue with the lists todo and done.
func (q queueWriter) moveEntries(marks []mark) (string, error) {
	todoList, doneList := q.root.get("todo"), q.root.get("done")
	todo, done := indexEntries(todoList), indexEntries(doneList)
	moved, failed := map[int]bool{}, map[int]string{}
	var raws []string
	var rows []sessionRow
	for _, m := range marks {
		i, isOpen := todo.find(m.Task)
		if _, isDone := done.find(m.Task); !isOpen && !isDone {
			return "", errGone(q.order.file, m.Task)
		} else if !isOpen || moved[i] {
			continue
		}
		if raw := withRung(todo.values[i], m); m.Failed {
			failed[i] = raw
		} else {
			raws, moved[i] = append(raws, raw), true
			delete(failed, i)
		}
		if !m.task.Stop {
			rows = append(rows, sessionRows(scalar(members(todo.values[i]).get("task")), m)...)
		}
	}
	content, splices := q.order.content, rewrite(todo, failed)
	if raws != nil {
		splices = append(splices, removeItems(todoList, moved)...)
		splices = append(splices, layoutOf(content, 1, doneList, todoList).appendTo(content, q.root, "done", raws))
	}
	if rows == nil {
		return applySplices(content, splices), nil
	}
	return applySplices(content, splices), appendSession(q.changes, q.dir, rows)
}

// moveFiles records progress in a queue that is one list.
func (q queueWriter) moveFiles(marks []mark) (string, error) {
	list, raws := indexEntries(q.root.get("tasks")), map[int]string{}
	err := q.changes.editOrCreate(path.Join(q.dir, historyFile), func(content string) (string, error) {
		h := parseHistory(content)
		var lines []string
		for _, m := range marks {
			i, ok := list.find(m.Task)
			if !ok {
				return "", errGone(q.order.file, m.Task)
			}
			entry := members(list.values[i])
			if id := entryID(entry); m.task.Stop && !m.Failed && !h.passed[id] {
				lines, h.passed[id] = append(lines, historyLine(m.Finished, actionContinue, `"stop":`+quote(string(id)))), true
			} else if !m.task.Stop {
				added, err := q.moveFile(scalar(entry.get("task")), m, h)
				if err != nil {
					return "", err
				}
				if added != nil {
					lines, raws[i] = append(lines, added...), withRung(list.values[i], m)
				}
			}
		}
		return appendLines(content, lines), nil
	})
	return applySplices(q.order.content, rewrite(list, raws)), err
}

// moveFile gives the history's new lines, or none if m is already recorded.
func (q queueWriter) moveFile(name string, m mark, h *history) ([]string, error) {
	from, _ := stateOf(q.dir, name, q.changes.exists)
	to := stateCompleted
	if m.Failed {
		to = stateFailed
	} else if exists(q.changes.fsys, path.Join(q.dir, stateDone)) && !exists(q.changes.fsys, path.Join(q.dir, stateCompleted)) {
		to = stateDone
	}
	lines := historyLines(name, cmp.Or(from, statePending), to, m)
	if isFinished(from) || from == "" && h.finished[name] || from == to && (len(m.Attempts) == 0 || h.lines[lines[len(lines)-1]]) {
		return nil, nil
	}
	if from == to {
		return lines, nil
	}
	content, err := q.changes.read(path.Join(q.dir, from, name))
	q.changes.files[path.Join(q.dir, from, name)] = nil
	q.changes.files[path.Join(q.dir, to, name)] = append([]byte{}, content...)
	return lines, err
}

// AddFixes gives the files that put new tasks at the end of the fixes of a
// queue's release. A fix that is there already is not added again.
func AddFixes(fsys fs.FS, p *plan.Plan, fixes []plan.Task) (map[string][]byte, error) {
	if p.Format != Queue {
		return nil, plan.Problems{plan.Errorf(p.Path, 0, "", "only a queue has fixes, and this is a %s plan", p.Format)}
	}
	dir := path.Join(releaseOf(p.Tasks[0].File), fixesDir)
	c, order := newChanges(fsys), path.Join(dir, orderFile)
	err := c.editOrCreate(order, func(content string) (string, error) {
		d := parseJSON(order, cmp.Or(content, "{\n  \"todo\": [],\n  \"done\": []\n}\n"))
		root := members(d.root)
		if d.problems == nil && len(root) == 0 {
			d.fail(d.root, "todo", `the queue has no list of tasks to do; write {"todo": [], "done": []}`)
		}
		if d.problems != nil {
			return "", d.problems
		}
		return cmp.Or(queueWriter{c, d, root, dir}.add(p, fixes), content), nil
	})
	if err != nil {
		return nil, err
	}
	return c.files, nil
}

// add writes the files of new tasks, and gives the order file with their
// entries, or "" if there are none.
func (q queueWriter) add(p *plan.Plan, tasks []plan.Task) string {
	list, state := "todo", ""
	if isOneList(q.root) {
		list, state = "tasks", statePending
	}
	content := q.order.content
	l := layoutOf(content, 1, q.root.get(list), q.root.get("done"))
	listed := []entries{indexEntries(q.root.get(list)), indexEntries(q.root.get("done"))}
	isTaken := func(id plan.TaskID) bool {
		_, inPlan := p.Index[id]
		return inPlan || slices.ContainsFunc(listed, func(e entries) bool { _, ok := e.find(id); return ok })
	}
	var raws []string
	for _, t := range tasks {
		text := asText(taskText("Task: "+t.Title, t.Body))
		if name, isNew := q.freeName(slug(t.Title), string(text), isTaken); isNew {
			q.changes.files[path.Join(q.dir, state, name)] = text
			raws = append(raws, l.object("task", name, "group", cmp.Or(t.Group, "Fixes"), "model", t.Start.Model, "thinking", string(t.Start.Thinking)))
		}
	}
	if raws == nil {
		return ""
	}
	return applySplices(content, []splice{l.appendTo(content, q.root, list, raws)})
}

// freeName numbers stem until it is unused, or names a file that holds text already.
func (q queueWriter) freeName(stem, text string, isTaken func(plan.TaskID) bool) (name string, isNew bool) {
	for id, n := stem, 2; ; id, n = stem+"-"+strconv.Itoa(n), n+1 {
		name = id + ".md"
		state, found := stateOf(q.dir, name, q.changes.exists)
		if !found && !isTaken(plan.TaskID(id)) {
			return name, true
		}
		if content, err := q.changes.read(path.Join(q.dir, state, name)); err == nil && content == text {
			return name, false
		}
	}
}
