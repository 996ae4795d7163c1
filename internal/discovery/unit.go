package discovery

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/plan"
)

// parsedUnit is a unit with all of its front matter read.
type parsedUnit struct {
	*Unit
	front UnitFrontmatter
	tasks []parsedTask
	// graph holds the same tasks as the shared checks and a plan need them.
	graph    []plan.Task
	problems plan.Problems
}

type parsedTask struct {
	TaskFrontmatter
	name, file, content string
}

func parseUnit(u *Unit, unread map[string]plan.Problems) *parsedUnit {
	p := &parsedUnit{Unit: u, tasks: make([]parsedTask, len(u.Tasks))}
	report := func(name string, problems plan.Problems) {
		if cause, ok := unread[name]; ok {
			problems = cause
		}
		p.problems = append(p.problems, problems...)
	}
	front, problems := ParseUnitFrontmatter(p.planFile(), u.Content)
	if p.front = front; front.Unit != "" && front.Unit != u.ID {
		problems = append(problems, plan.Warnf(p.planFile(), front.unitLine, keyUnit,
			"a unit's id is its folder's name, not %q; write `unit: %s` or rename the folder", front.Unit, u.ID))
	}
	report(PlanFile, problems)
	for i, t := range u.Tasks {
		file := path.Join(u.Dir, t.Name)
		front, problems := ParseTaskFrontmatter(file, t.Content)
		report(t.Name, problems)
		if front.Task == 0 && IsTaskFile(t.Name) {
			// The name stands in, so that one broken file is not also a gap.
			front.Task, _ = strconv.Atoi(t.Name[:2])
			front.taskLine = 0
		}
		p.tasks[i] = parsedTask{front, t.Name, file, t.Content}
	}
	slices.SortStableFunc(p.tasks, func(a, b parsedTask) int { return cmp.Compare(a.Task, b.Task) })
	p.link()
	return p
}

func (u *parsedUnit) planFile() string { return path.Join(u.Dir, PlanFile) }

func (u *parsedUnit) taskID(number int) plan.TaskID {
	return plan.TaskID(u.ID + "/" + strconv.Itoa(number))
}

// link fills in graph. Each task's Line is that of its dependencies, where the
// shared checks point, and none is Done yet, so that they pass over none.
func (u *parsedUnit) link() {
	docs := []string{u.planFile()}
	u.graph = make([]plan.Task, len(u.tasks))
	for i := range u.tasks {
		t := &u.tasks[i]
		body := Clean(t.Body)
		u.graph[i] = plan.Task{
			ID: u.taskID(t.Task), Title: Title(body, strings.TrimSuffix(t.name, ".md")), Body: body,
			Docs: docs, Checks: []string{strings.TrimSpace(t.Backpressure)}, Group: u.ID, Files: t.Files,
			Start: plan.Rung{Agent: u.front.Provider, Model: t.Model, Thinking: t.Thinking},
			File:  t.file, Line: t.dependsLine,
		}
		for _, dep := range t.DependsOn {
			u.graph[i].DependsOn = append(u.graph[i].DependsOn, u.taskID(dep))
		}
	}
}

// addTo puts the unit in a plan as its tasks and one set. A dependency that is
// not among present is archived, and so is met.
func (u *parsedUnit) addTo(p *plan.Plan, present map[string]bool) {
	var after []plan.SetID
	for _, dep := range u.front.DependsOn {
		if present[dep] {
			after = append(after, plan.SetID(dep))
		}
	}
	set := plan.Set{ID: plan.SetID(u.ID), Tasks: make([]plan.TaskID, len(u.graph))}
	for i, t := range u.graph {
		t.After, t.Done, t.Line = slices.Clip(after), u.tasks[i].Status == TaskComplete, u.tasks[i].taskLine
		p.Tasks, set.Tasks[i] = append(p.Tasks, t), t.ID
	}
	p.Sets = append(p.Sets, set)
}

func (u *parsedUnit) checkTasks() plan.Problems {
	g := plan.NewGraph(u.graph, nil)
	return slices.Concat(u.checkSequence(), plan.Dangling(g, u.graph, "task"), plan.Cycles(g, u.graph, nil))
}

func (u *parsedUnit) checkSequence() plan.Problems {
	var problems plan.Problems
	last := &parsedTask{}
	for i := range u.tasks {
		t := &u.tasks[i]
		switch {
		case t.taskLine == 0:
		case t.Task == last.Task && last.taskLine > 0:
			problems = append(problems, plan.Errorf(t.file, t.taskLine, keyTask,
				"duplicate task number %d, also in %s; number the unit's tasks 1 to %d", t.Task, last.name, len(u.tasks)))
		case t.Task > last.Task+1:
			problems = append(problems, plan.Errorf(t.file, t.taskLine, keyTask,
				"gap in the task numbers: there is no task %d before task %d; number the unit's tasks 1 to %d", last.Task+1, t.Task, len(u.tasks)))
		}
		last = t
	}
	return problems
}

// unitGraph lets the shared checks see each unit as if it were a task.
func unitGraph(units []*parsedUnit, isArchived func(id string) bool) (*plan.Graph, []plan.Task) {
	present := presentUnits(units)
	nodes := make([]plan.Task, len(units))
	for i, u := range units {
		nodes[i] = plan.Task{ID: plan.TaskID(u.ID), File: u.planFile(), Line: u.front.dependsLine}
		for _, dep := range u.front.DependsOn {
			if present[dep] || !isArchived(dep) {
				nodes[i].DependsOn = append(nodes[i].DependsOn, plan.TaskID(dep))
			}
		}
	}
	return plan.NewGraph(nodes, nil), nodes
}

func presentUnits(units []*parsedUnit) map[string]bool {
	present := make(map[string]bool, len(units))
	for _, u := range units {
		present[u.ID] = true
	}
	return present
}

// checkUnits gathers each unit's own problems and adds those between units.
func checkUnits(units []*parsedUnit, isArchived func(id string) bool) plan.Problems {
	var problems plan.Problems
	for _, u := range units {
		problems = append(problems, u.problems...)
	}
	g, nodes := unitGraph(units, isArchived)
	return slices.Concat(problems, plan.Dangling(g, nodes, "unit"), plan.Cycles(g, nodes, nil))
}
