package units

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/discovery"
	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// Write gives the files of a new unit in the plan folder dir, which waits
// for the units in after. The tasks are numbered in dependency order, and
// dependencies on anything else are left out. There must be 1 to 99 of them,
// each with a check, and no cycle.
func Write(dir, unit string, after []string, tasks []plan.Task) map[string][]byte {
	g := plan.NewGraph(tasks, nil)
	order, numbers := numberTasks(g)
	dir = path.Join(dir, unit)
	files := map[string][]byte{}
	overview := fmt.Sprintf("---\nunit: %s\ndepends_on: %s\n---\n\n%s\n",
		planfile.QuoteYAML(unit), planfile.YAMLList(after), planfile.TaskText(unit, ""))
	for _, n := range order {
		var deps []string
		for _, dep := range g.Deps[n] {
			deps = append(deps, strconv.Itoa(numbers[dep]))
		}
		name := fmt.Sprintf("%02d-%s.md", numbers[n], planfile.Slug(tasks[n].Title))
		files[path.Join(dir, name)] = planfile.AsText(taskFile(&tasks[n], numbers[n], deps))
		overview += fmt.Sprintf("%d. %s (`%s`)\n", numbers[n], planfile.OneLine(tasks[n].Title), name)
	}
	files[path.Join(dir, discovery.PlanFile)] = planfile.AsText(overview)
	return files
}

// numberTasks keeps the tasks' own order as far as their dependencies allow.
func numberTasks(g *plan.Graph) (order []plan.Node, numbers []int) {
	numbers = make([]int, len(g.Deps))
	var place func(n plan.Node)
	place = func(n plan.Node) {
		if numbers[n] != 0 {
			return
		}
		numbers[n] = -1
		for _, dep := range g.Deps[n] {
			place(dep)
		}
		order = append(order, n)
		numbers[n] = len(order)
	}
	for n := range g.Deps {
		place(plan.Node(n))
	}
	return order, numbers
}

func taskFile(t *plan.Task, number int, deps []string) string {
	front := fmt.Sprintf("task: %d\nstatus: pending\nbackpressure: %s\ndepends_on: %s\n",
		number, planfile.QuoteYAML(oneCommand(t.Checks)), planfile.YAMLList(deps))
	if t.Start.Model != "" {
		front += "model: " + planfile.QuoteYAML(t.Start.Model) + "\n"
	}
	if t.Start.Thinking != "" {
		front += "thinking: " + planfile.QuoteYAML(string(t.Start.Thinking)) + "\n"
	}
	if len(t.Files) > 0 {
		front += "files: " + planfile.YAMLList(t.Files) + "\n"
	}
	return "---\n" + front + "---\n\n" + planfile.TaskText(t.Title, t.Body)
}

// oneCommand gives each check a subshell, on lines of its own in case it ends
// in a comment.
func oneCommand(checks []string) string {
	if len(checks) < 2 {
		return strings.Join(checks, "")
	}
	return "(\n" + strings.Join(checks, "\n) && (\n") + "\n)"
}

// NewName makes a name for a unit from its subject. The folder dir has no such entry in any of the trees.
func NewName(dir, subject string, trees ...fs.FS) string {
	name := planfile.Slug(subject)
	isTaken := func(fsys fs.FS) bool { return planfile.Exists(fsys, path.Join(dir, name)) }
	for n := 2; slices.ContainsFunc(trees, isTaken); n++ {
		name = fmt.Sprintf("%s-%d", planfile.Slug(subject), n)
	}
	return name
}
