package queue

import (
	"cmp"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
)

// Mark moves the entries or the files of the tasks, and logs their attempts.
func (Source) Mark(c *planfile.Changes, _ *plan.Plan, marks []planfile.Mark) error {
	byOrder := map[string][]planfile.Mark{}
	for _, m := range marks {
		byOrder[m.Listed.File] = append(byOrder[m.Listed.File], m)
	}
	for order, marks := range byOrder {
		err := c.Edit(order, func(content string) (string, error) {
			d := jsonplan.Parse(order, content)
			if d.Problems != nil {
				return "", d.Problems
			}
			q := writer{c, d, jsonplan.Members(d.Root), path.Dir(order)}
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

type writer struct {
	changes *planfile.Changes
	order   *jsonplan.Document
	root    jsonplan.Object
	dir     string
}

// entries is one list of an order file.
type entries struct {
	values   []gjson.Result
	position map[plan.TaskID]int
}

func indexEntries(list gjson.Result) entries {
	values := jsonplan.Items(list)
	e := entries{values, make(map[plan.TaskID]int, len(values))}
	for i, value := range values {
		e.position[entryID(jsonplan.Members(value))] = i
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
func withRung(entry gjson.Result, m planfile.Mark) string {
	raw := entry.Raw
	if m.Listed.Stop || m.Rung.Model == "" {
		return raw
	}
	for _, setting := range [][2]string{{"model", m.Rung.Model}, {"thinking", string(m.Rung.Thinking)}} {
		key, value := setting[0], setting[1]
		o := jsonplan.Members(gjson.Parse(raw))
		if value != "" && !strings.EqualFold(o.Get(key).Str, value) {
			raw = jsonplan.ApplySplices(raw, []jsonplan.Splice{jsonplan.SetMember(raw, o, key, jsonplan.Quote(value))})
		}
	}
	return raw
}

func rewrite(entries entries, raws map[int]string) []jsonplan.Splice {
	var splices []jsonplan.Splice
	for i, raw := range raws {
		splices = append(splices, jsonplan.Replace(entries.values[i], raw))
	}
	return splices
}

// moveEntries records progress in a queue with the lists todo and done.
func (q writer) moveEntries(marks []planfile.Mark) (string, error) {
	todoList, doneList := q.root.Get("todo"), q.root.Get("done")
	todo, done := indexEntries(todoList), indexEntries(doneList)
	moved, failed := map[int]bool{}, map[int]string{}
	var raws []string
	var rows []sessionRow
	for _, m := range marks {
		i, isOpen := todo.find(m.Task)
		_, isDone := done.find(m.Task)
		if !isOpen && !isDone {
			return "", planfile.ErrTaskGone(q.order.File, m.Task)
		}
		if !isOpen || moved[i] {
			continue
		}
		raw := withRung(todo.values[i], m)
		if m.Failed {
			failed[i] = raw
		} else {
			raws = append(raws, raw)
			moved[i] = true
			delete(failed, i)
		}
		if !m.Listed.Stop {
			rows = append(rows, sessionRows(jsonplan.Scalar(jsonplan.Members(todo.values[i]).Get("task")), m)...)
		}
	}
	content, splices := q.order.Content, rewrite(todo, failed)
	if raws != nil {
		splices = append(splices, jsonplan.RemoveItems(todoList, moved)...)
		layout := jsonplan.LayoutOf(content, 1, doneList, todoList)
		splices = append(splices, layout.AppendTo(content, q.root, "done", raws))
	}
	if rows == nil {
		return jsonplan.ApplySplices(content, splices), nil
	}
	return jsonplan.ApplySplices(content, splices), appendSession(q.changes, q.dir, rows)
}

// moveFiles records progress in a queue that is one list.
func (q writer) moveFiles(marks []planfile.Mark) (string, error) {
	list, raws := indexEntries(q.root.Get("tasks")), map[int]string{}
	err := q.changes.EditOrCreate(path.Join(q.dir, historyFile), func(content string) (string, error) {
		h := parseHistory(content)
		var lines []string
		for _, m := range marks {
			i, ok := list.find(m.Task)
			if !ok {
				return "", planfile.ErrTaskGone(q.order.File, m.Task)
			}
			entry := jsonplan.Members(list.values[i])
			if m.Listed.Stop {
				lines = append(lines, h.passStop(entryID(entry), m)...)
				continue
			}
			added, err := q.moveFile(jsonplan.Scalar(entry.Get("task")), m, h)
			if err != nil {
				return "", err
			}
			if added != nil {
				lines = append(lines, added...)
				raws[i] = withRung(list.values[i], m)
			}
		}
		return appendLines(content, lines), nil
	})
	return jsonplan.ApplySplices(q.order.Content, rewrite(list, raws)), err
}

// moveFile gives the history's new lines, or none if m is already recorded.
func (q writer) moveFile(name string, m planfile.Mark, h *history) ([]string, error) {
	from, _ := stateOf(q.dir, name, q.changes.Exists)
	to := stateFailed
	if !m.Failed {
		to = q.finishedState()
	}
	lines := historyLines(name, cmp.Or(from, statePending), to, m)
	finished := isFinished(from) || from == "" && h.finished[name]
	logged := from == to && (len(m.Attempts) == 0 || h.lines[lines[len(lines)-1]])
	if finished || logged {
		return nil, nil
	}
	if from == to {
		return lines, nil
	}
	return lines, q.changes.Move(path.Join(q.dir, from, name), path.Join(q.dir, to, name))
}

// finishedState gives the folder for finished tasks: completed/, unless the queue has only done/.
func (q writer) finishedState() string {
	has := func(state string) bool { return planfile.Exists(q.changes.FS, path.Join(q.dir, state)) }
	if has(stateDone) && !has(stateCompleted) {
		return stateDone
	}
	return stateCompleted
}
