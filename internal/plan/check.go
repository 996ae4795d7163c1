package plan

import (
	"fmt"
	"slices"
	"strings"

	"pawl/internal/suggest"
)

// Each suggestion compares a name with every id, so only so many short names
// get one; that keeps a plan full of mistakes linear.
const (
	maxSuggestions  = 20
	maxSuggestedLen = 80
)

// maxCycleNames is how much of a cycle a message spells out.
const maxCycleNames = 50

// Check finds what is wrong with a task graph in any format.
func Check(p *Plan) Problems {
	if problems := CheckCount(p.Path, len(p.Tasks)); problems != nil {
		return problems
	}
	g := NewGraph(p.Tasks, p.Sets)
	return slices.Concat(duplicates(g, p.Tasks), Dangling(g, p.Tasks, "task"), Cycles(g, p.Tasks, p.Sets))
}

// CheckCount refuses a plan of more than MaxTasks tasks.
func CheckCount(path string, tasks int) Problems {
	if tasks <= MaxTasks {
		return nil
	}
	return Problems{Errorf(path, 0, "",
		"the plan has more than %d tasks, which is the limit; split it into smaller plans", MaxTasks)}
}

func duplicates(g *Graph, tasks []Task) Problems {
	if len(g.byTask) == len(tasks) {
		return nil
	}
	var problems Problems
	first := make(map[TaskID]*Task, len(tasks))
	for i := range tasks {
		t := &tasks[i]
		if other, seen := first[t.ID]; seen {
			problems.Addf(Error, t.File, t.Line, "id",
				"duplicate id %q, first used at %s:%d; give each task its own id", t.ID, other.File, other.Line)
		} else {
			first[t.ID] = t
		}
	}
	return problems
}

// Dangling reports the dependencies of open tasks that name nothing in g. The
// noun is what messages call a task.
func Dangling(g *Graph, tasks []Task, noun string) Problems {
	var problems Problems
	for i := range tasks {
		t := &tasks[i]
		for _, dep := range t.DependsOn {
			if _, exists := g.Find(dep); exists || t.Done {
				continue
			}
			problems.Addf(Error, t.File, t.Line, "depends_on",
				"%s %q depends on %s %q, which does not exist; %s",
				noun, t.ID, noun, dep, FixUnknown(dep, t.ID, tasks, len(problems)))
		}
	}
	return problems
}

// FixUnknown says how to mend a reference to an unknown id, suggesting a task
// other than from. Reported is the number of such references already found.
func FixUnknown(unknown, from TaskID, tasks []Task, reported int) string {
	if reported < maxSuggestions && len(unknown) <= maxSuggestedLen {
		ids := make([]TaskID, 0, len(tasks))
		for i := range tasks {
			if tasks[i].ID != from {
				ids = append(ids, tasks[i].ID)
			}
		}
		if id, ok := suggest.Closest(unknown, ids); ok {
			return fmt.Sprintf("correct it (did you mean %q?) or remove it", id)
		}
	}
	return "correct it or remove it"
}

// Cycles reports the cycles of g that share no node, each at the first of its
// tasks that has a File.
func Cycles(g *Graph, tasks []Task, sets []Set) Problems {
	var problems Problems
	for _, cycle := range g.cycles() {
		start := max(0, slices.IndexFunc(cycle, func(n Node) bool { return g.IsTask(n) && tasks[n].File != "" }))
		var at Task
		if g.IsTask(cycle[start]) {
			at = tasks[cycle[start]]
		}
		var names []string
		for _, n := range slices.Concat(cycle[start:], cycle[:start+1]) {
			if g.IsTask(n) {
				names = append(names, string(tasks[n].ID))
			} else {
				names = append(names, "("+string(sets[int(n)-len(tasks)].ID)+")")
			}
		}
		if len(names) > maxCycleNames {
			names = slices.Replace(names, maxCycleNames-2, len(names)-2, "...")
		}
		problems.Addf(Error, at.File, at.Line, "depends_on",
			"dependency cycle: %s; remove one of these dependencies", strings.Join(names, " -> "))
	}
	return problems
}

// cycles searches depth first with its own stack, since a plan can be one
// chain of MaxTasks.
func (g *Graph) cycles() [][]Node {
	const unseen, finished = 0, -1
	var found [][]Node
	depth, nextDep := make([]int, len(g.Deps)), make([]int, len(g.Deps))
	// used is the depth of the nearest node on the stack that is in a cycle found.
	used := make([]int, len(g.Deps))
	var stack []Node
	for root := range g.Deps {
		if depth[root] != unseen {
			continue
		}
		stack = append(stack, Node(root))
		depth[root] = 1
		for len(stack) > 0 {
			n := stack[len(stack)-1]
			if nextDep[n] == len(g.Deps[n]) {
				stack = stack[:len(stack)-1]
				depth[n] = finished
				continue
			}
			dep := g.Deps[n][nextDep[n]]
			nextDep[n]++
			if depth[dep] == unseen {
				stack = append(stack, dep)
				depth[dep], used[dep] = len(stack), used[n]
			} else if depth[dep] > used[n] {
				cycle := slices.Clone(stack[depth[dep]-1:])
				for _, member := range cycle {
					used[member] = depth[member]
				}
				found = append(found, cycle)
			}
		}
	}
	return found
}
