package taskmaster

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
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
func (r *reader) subtasks(t *plan.Task, list gjson.Result) string {
	var parts []string
	for _, value := range r.List(list, "subtasks") {
		sub := jsonplan.Members(value)
		if sub == nil {
			parts = append(parts, "### "+planfile.OneLine(value.String()))
			continue
		}
		number, status := jsonplan.Scalar(sub.Get("id")), sub.Get("status").Str
		heading := "### " + planfile.OneLine(number+" "+sub.Get("title").String())
		isDone := jsonplan.IsStatus(status, jsonplan.DoneStatuses)
		if isDone && !t.Done {
			r.doneSubtasks[subtaskID{t.ID, number}] = true
		}
		if isDone || jsonplan.IsStatus(status, heldStatuses) {
			heading += leaveIt(status)
		} else {
			r.noteDependencies(t.ID, sub.Get(jsonplan.KeyDependencies))
			r.noteDependencies(t.ID, sub.Get(jsonplan.KeyDependsOn))
		}
		parts = append(parts, heading,
			jsonplan.Prose(sub.Get("description")), jsonplan.Prose(sub.Get("details")),
			jsonplan.Prose(sub.Get("testStrategy")))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// leaveIt follows the heading of a subtask that is not to be built.
func leaveIt(status string) string { return " (" + status + ": leave it)" }

// DoneNotes gives the texts that a task's body gains as its subtasks are done.
func DoneNotes() []string {
	var notes []string
	for _, status := range jsonplan.DoneStatuses {
		notes = append(notes, leaveIt(status))
	}
	return notes
}

func (r *reader) noteDependencies(own plan.TaskID, list gjson.Result) {
	for _, id := range r.Dependencies(list) {
		task, number, dotted := strings.Cut(string(id), ".")
		if dotted && plan.TaskID(task) != own {
			on := subtaskID{plan.TaskID(task), number}
			dep := subtaskDependency{from: plan.Node(len(r.tasks)), on: on, line: r.Line(list)}
			r.inherited = append(r.inherited, dep)
		}
	}
}

// resolveSubtasks turns a task's own dependency on subtask 4.2 into one on task 4.
func (r *reader) resolveSubtasks(t *plan.Task) {
	deps, seen := t.DependsOn[:0], map[plan.TaskID]bool{}
	for _, dep := range t.DependsOn {
		if _, exists := r.position[dep]; !exists {
			parent, _, _ := strings.Cut(string(dep), ".")
			if _, exists := r.position[plan.TaskID(parent)]; exists {
				dep = plan.TaskID(parent)
				if dep == t.ID {
					continue
				}
			}
		}
		if !seen[dep] {
			deps = append(deps, dep)
			seen[dep] = true
		}
	}
	t.DependsOn = deps
}

// inheritDependencies makes each task wait for the tasks whose subtasks its own need.
//
// Subtasks may interleave where whole tasks cannot. What would close a cycle is left out: first the dependencies on a
// task further down, and then, if that was not enough, the others.
func (r *reader) inheritDependencies() {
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

func (r *reader) ignore(dep subtaskDependency, why string) {
	if t := &r.tasks[dep.from]; !t.Done {
		r.Problems.Addf(plan.Warning, r.File, dep.line, jsonplan.KeyDependencies,
			"task %s will not wait for subtask %s.%s, %s", t.ID, dep.on.task, dep.on.number, why)
	}
}

// withInherited gives a copy of the tasks that has the dependencies of their subtasks too.
func (r *reader) withInherited() []plan.Task {
	tasks := slices.Clone(r.tasks)
	for i := range tasks {
		tasks[i].DependsOn = slices.Clone(tasks[i].DependsOn)
	}
	for _, dep := range r.inherited {
		tasks[dep.from].DependsOn = append(tasks[dep.from].DependsOn, dep.on.task)
	}
	return tasks
}
