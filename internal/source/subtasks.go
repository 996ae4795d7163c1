package source

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
)

// subtaskID is Task Master's 4.2: the second subtask of task 4.
type subtaskID struct {
	task   plan.TaskID
	number string
}

// subtaskDependency says that a subtask of the task at from, written on line, needs another task's subtask.
type subtaskDependency struct {
	from plan.Node
	on   subtaskID
	line int
}

// subtasks writes out the subtasks of the task that is being added, which are built together, and notes what they
// need of other tasks. A dependency without a dot is on a sibling.
func (r *taskMasterReader) subtasks(t *plan.Task, list gjson.Result) string {
	var parts []string
	for _, value := range r.list(list, "subtasks") {
		sub := members(value)
		if sub == nil {
			parts = append(parts, "### "+oneLine(value.String()))
			continue
		}
		number, status := scalar(sub.get("id")), sub.get("status").Str
		heading := "### " + oneLine(number+" "+sub.get("title").String())
		isDone := isStatus(status, doneStatuses)
		if isDone && !t.Done {
			r.doneSubtasks[subtaskID{t.ID, number}] = true
		}
		if isDone || isStatus(status, heldStatuses) {
			heading += leaveIt(status)
		} else {
			r.noteDependencies(t.ID, sub.get(keyDependencies))
			r.noteDependencies(t.ID, sub.get(keyDependsOn))
		}
		parts = append(parts, heading,
			prose(sub.get("description")), prose(sub.get("details")), prose(sub.get("testStrategy")))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// leaveIt follows the heading of a subtask that is not to be built.
func leaveIt(status string) string { return " (" + status + ": leave it)" }

func (r *taskMasterReader) noteDependencies(own plan.TaskID, list gjson.Result) {
	for _, id := range r.dependencies(list) {
		task, number, dotted := strings.Cut(string(id), ".")
		if dotted && plan.TaskID(task) != own {
			on := subtaskID{plan.TaskID(task), number}
			dep := subtaskDependency{from: plan.Node(len(r.tasks)), on: on, line: r.line(list)}
			r.inherited = append(r.inherited, dep)
		}
	}
}

// resolveSubtasks turns a task's own dependency on subtask 4.2 into one on task 4.
func (r *taskMasterReader) resolveSubtasks(t *plan.Task) {
	deps, seen := t.DependsOn[:0], map[plan.TaskID]bool{}
	for _, dep := range t.DependsOn {
		if _, exists := r.position[dep]; !exists {
			parent, _, _ := strings.Cut(string(dep), ".")
			if _, exists := r.position[plan.TaskID(parent)]; exists {
				if dep = plan.TaskID(parent); dep == t.ID {
					continue
				}
			}
		}
		if !seen[dep] {
			deps, seen[dep] = append(deps, dep), true
		}
	}
	t.DependsOn = deps
}

// inheritDependencies makes each task wait for the tasks whose subtasks its own need.
//
// Subtasks may interleave where whole tasks cannot. What would close a cycle is left out: first the dependencies on a
// task further down, and then, if that was not enough, the others.
func (r *taskMasterReader) inheritDependencies() {
	r.inherited = slices.DeleteFunc(r.inherited, func(dep subtaskDependency) bool {
		_, exists := r.position[dep.on.task]
		if !exists {
			r.ignore(dep, "which does not exist; correct it or remove it")
		}
		return !exists || r.doneSubtasks[dep.on]
	})
	if len(r.inherited) == 0 {
		return
	}
	for _, onlyDownwards := range []bool{true, false} {
		component := plan.NewGraph(r.withInherited(), nil).Components()
		r.inherited = slices.DeleteFunc(r.inherited, func(dep subtaskDependency) bool {
			on := plan.Node(r.position[dep.on.task])
			inCycle := component[on] == component[dep.from] && (on > dep.from || !onlyDownwards)
			if inCycle {
				r.ignore(dep, "whose task waits for this one, and a task is built whole; move one of the subtasks")
			}
			return inCycle
		})
	}
	r.tasks = r.withInherited()
	for i := range r.tasks {
		r.resolveSubtasks(&r.tasks[i])
	}
}

func (r *taskMasterReader) ignore(dep subtaskDependency, why string) {
	if t := &r.tasks[dep.from]; !t.Done {
		r.problems.Addf(plan.Warning, r.file, dep.line, keyDependencies,
			"task %s will not wait for subtask %s.%s, %s", t.ID, dep.on.task, dep.on.number, why)
	}
}

// withInherited gives a copy of the tasks that has the dependencies of their subtasks too.
func (r *taskMasterReader) withInherited() []plan.Task {
	tasks := slices.Clone(r.tasks)
	for i := range tasks {
		tasks[i].DependsOn = slices.Clone(tasks[i].DependsOn)
	}
	for _, dep := range r.inherited {
		tasks[dep.from].DependsOn = append(tasks[dep.from].DependsOn, dep.on.task)
	}
	return tasks
}
