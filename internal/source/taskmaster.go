package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/discovery"
	"pawl/internal/plan"
)

// defaultTag also names the one list of a file that has no tags.
const defaultTag = "master"

var (
	taskMasterKeys = []string{"id", "title", "description", "details", "testStrategy", "status", "priority", "subtasks", keyDependencies, keyDependsOn}

	priorities = []string{"critical", "high", "medium", "low"}

	doneStatuses = []string{"done", "completed", "complete"}
	openStatuses = []string{"pending", "in-progress", "todo"}
	// heldStatuses are neither done nor to be built.
	heldStatuses = []string{"review", "blocked", "deferred", "cancelled", "canceled", "deprecated", "obsolete", "skipped"}
)

func isStatus(status string, among []string) bool {
	return slices.Contains(among, status) || slices.ContainsFunc(among, func(s string) bool { return sameKey(s, status) })
}

func priorityRank(priority string) (int, bool) {
	rank := slices.Index(priorities, strings.ToLower(priority))
	if rank < 0 {
		return slices.Index(priorities, "medium"), false
	}
	return rank, true
}

// taskMasterLists gives the task list of each tag.
func taskMasterLists(root object) object {
	var lists object
	if legacy := root.get("tasks"); legacy.IsArray() {
		lists = append(lists, member{gjson.Result{Str: defaultTag}, legacy})
	}
	for _, tag := range root {
		if tasks := members(tag.value).get("tasks"); tasks.IsArray() {
			lists = append(lists, member{tag.key, tasks})
		}
	}
	return lists
}

func readTaskMaster(d *document, root object, tag string) *plan.Plan {
	lists := taskMasterLists(root)
	// An editor's or a build tool's tasks.json has a list of tasks too, but without ids.
	if !slices.ContainsFunc(lists, hasIDs) {
		return nil
	}
	p := &plan.Plan{Format: TaskMaster, Tag: chooseTag(d, lists, tag)}
	values := d.taskList(lists.exact(p.Tag), "tasks")
	r := taskMasterReader{
		document: d, tasks: make([]plan.Task, 0, len(values)), position: make(map[plan.TaskID]int, len(values)),
		doneSubtasks: map[subtaskID]bool{},
	}
	for _, value := range values {
		r.add(value)
	}
	for i := range r.tasks {
		r.resolveSubtasks(&r.tasks[i])
	}
	r.inheritDependencies()
	r.holdDependents()
	p.Tasks = r.preferred()
	return p
}

func hasIDs(list member) (found bool) {
	list.value.ForEach(func(_, task gjson.Result) bool {
		found = members(task).get("id").Exists()
		return !found
	})
	return found
}

// chooseTag falls back on master, or on the only tag that has tasks.
func chooseTag(d *document, lists object, tag string) string {
	var filled []string
	for _, list := range lists {
		if list.value.Get("0").Exists() {
			filled = append(filled, list.key.Str)
		}
	}
	switch {
	case tag != "" && !slices.Contains(filled, tag):
		d.problems.Addf(plan.Error, d.file, 0, "tag",
			"no tasks have the tag %q; for --tag, %s", tag, discovery.FixChoice(tag, filled))
	case tag != "":
	case len(filled) == 1:
		return filled[0]
	case slices.Contains(filled, defaultTag):
		d.problems.Addf(plan.Warning, d.file, 0, "tag",
			"reading only the tag %s; for another, pass --tag with one of %s", defaultTag, strings.Join(filled, ", "))
		return defaultTag
	default:
		d.problems.Addf(plan.Error, d.file, 0, "tag",
			"several tags have tasks; pass --tag with one of %s", strings.Join(filled, ", "))
	}
	return tag
}

type taskMasterReader struct {
	*document
	tasks    []plan.Task
	position map[plan.TaskID]int
	ranks    []int
	// held says, for each task, why it is not to be built.
	held []string
	// inherited are the dependencies of open subtasks on other tasks' subtasks.
	inherited []subtaskDependency
	// doneSubtasks holds those of the open tasks only.
	doneSubtasks map[subtaskID]bool
}

func (r *taskMasterReader) add(value gjson.Result) {
	fields, ok := r.task(value, taskMasterKeys)
	if !ok {
		return
	}
	id, ok := r.id(value, fields)
	if !ok {
		return
	}
	status, held := cmp.Or(prose(fields.exact("status")), "pending"), ""
	t := plan.Task{
		ID: id, Title: cmp.Or(oneLine(fields.exact("title").String()), string(id)), File: r.file, Line: r.line(value),
		DependsOn: r.dependencies(fields.exact(keyDependencies)), Done: isStatus(status, doneStatuses),
	}
	switch {
	case t.Done, isStatus(status, openStatuses):
	case isStatus(status, heldStatuses):
		held = fmt.Sprintf("its status is %s; set it to pending to have it built", status)
	default:
		r.fail(fields.exact("status"), "status", "unknown status %q; %s", status, discovery.FixChoice(status, slices.Concat(openStatuses, doneStatuses, heldStatuses)))
	}
	t.Body = taskText(t.Title, prose(fields.exact("description"))) + section("Details", prose(fields.exact("details"))) +
		section("Subtasks", r.subtasks(&t, fields.exact("subtasks"))) + section("Test strategy", prose(fields.exact("testStrategy"))) +
		r.otherFields(value)
	if first, twice := r.position[id]; twice && (held != "" || r.held[first] != "") {
		r.fail(value, "id", "duplicate id %q, first used on line %d; give each task its own id", id, r.tasks[first].Line)
	}
	r.position[id] = len(r.tasks)
	r.tasks, r.ranks, r.held = append(r.tasks, t), append(r.ranks, r.rank(fields.exact("priority"))), append(r.held, held)
}

func (r *taskMasterReader) rank(priority gjson.Result) int {
	word := scalar(priority)
	rank, known := priorityRank(word)
	if !known && word != "" {
		r.problems.Addf(plan.Warning, r.file, r.line(priority), "priority",
			"unknown priority %q, read as medium; %s", word, discovery.FixChoice(word, priorities))
	}
	return rank
}

// holdDependents holds back the open tasks that wait for a held one, since such
// a dependency is never met.
func (r *taskMasterReader) holdDependents() {
	var queue []plan.Node
	for i, why := range r.held {
		if why != "" {
			queue = append(queue, plan.Node(i))
		}
	}
	if queue == nil {
		return
	}
	for g := plan.NewGraph(r.tasks, nil); len(queue) > 0; queue = queue[1:] {
		for _, next := range g.Dependents[queue[0]] {
			if r.held[next] == "" && !r.tasks[next].Done {
				r.held[next] = fmt.Sprintf(
					"it depends on task %.80s, which is left out; finish that task or remove the dependency",
					r.tasks[queue[0]].ID)
				queue = append(queue, next)
			}
		}
	}
}

// preferred gives the tasks to build or count, in the order that Task Master
// would pick them, and warns of the rest.
func (r *taskMasterReader) preferred() []plan.Task {
	var ranks []int
	tasks, ordered := r.tasks[:0], hasDependencies(r.tasks)
	for i, t := range r.tasks {
		if r.held[i] == "" {
			tasks, ranks = append(tasks, t), append(ranks, r.ranks[i])
		} else {
			r.problems.Addf(plan.Warning, r.file, t.Line, "status", "task %s is left out: %s", t.ID, r.held[i])
		}
	}
	if !ordered {
		chain(tasks)
		return tasks
	}
	return sortedBy(tasks, func(a, b int) int {
		return cmp.Or(ranks[a]-ranks[b], len(tasks[a].DependsOn)-len(tasks[b].DependsOn),
			len(tasks[a].ID)-len(tasks[b].ID), cmp.Compare(tasks[a].ID, tasks[b].ID))
	})
}

// markTaskMasterTask also marks the open subtasks, as Task Master does.
func markTaskMasterTask(content string, task object) []splice {
	if isStatus(scalar(task.get("status")), doneStatuses) {
		return nil
	}
	splices := []splice{setMember(content, task, "status", `"done"`)}
	for _, sub := range items(task.get("subtasks")) {
		if status := members(sub).get("status"); isStatus(status.Str, openStatuses) {
			splices = append(splices, replace(status, `"done"`))
		}
	}
	return splices
}
