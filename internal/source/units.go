package source

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"unicode"

	"pawl/internal/discovery"
	"pawl/internal/plan"
)

func readUnits(fsys fs.FS, dir string) (*plan.Plan, plan.Problems) {
	p, problems := discovery.Graph(fsys, dir)
	if problems.HasErrors() {
		return &plan.Plan{Format: Units, Path: dir}, problems
	}
	if p == nil {
		return nil, problems
	}
	p.Format, p.Files = Units, []string{dir + "/"}
	if dir == "." {
		p.Files = nil
		for _, unit := range p.Sets {
			p.Files = append(p.Files, string(unit.ID)+"/")
		}
	}
	return p, problems
}

// belongsToUnit reports whether file is a unit's plan file or one of its tasks.
func belongsToUnit(fsys fs.FS, file string) bool {
	name := path.Base(file)
	return (name == discovery.PlanFile || discovery.IsTaskFile(name)) && path.Dir(file) != "." && discovery.IsUnit(fsys, path.Dir(file))
}

func insideUnit(dir string) plan.Problems {
	return plan.Problems{plan.Errorf(dir, 0, "",
		"this is one unit of a plan; name the plan's folder and pick the unit: `pawl run %s --unit %s`", path.Dir(dir), path.Base(dir))}
}

func recordUnits(c *changes, marks []mark) error {
	for _, m := range marks {
		file := m.task.File
		err := c.edit(file, func(content string) (string, error) { return discovery.MarkTask(file, content) })
		if err == nil && m.Group != nil {
			file = path.Join(path.Dir(file), discovery.PlanFile)
			err = c.edit(file, func(content string) (string, error) {
				content, err := discovery.MarkUnit(file, content, m.Group.Branch, m.Group.Started, m.Finished)
				if err != nil || m.Group.PullRequest == 0 {
					return content, err
				}
				return discovery.MarkPullRequest(file, content, m.Group.PullRequest)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteUnit gives the files of a new unit in the plan folder dir, which waits
// for the units in after. The tasks are numbered in dependency order, and
// dependencies on anything else are left out. There must be 1 to 99 of them,
// each with a check, and no cycle.
func WriteUnit(dir, unit string, after []string, tasks []plan.Task) map[string][]byte {
	g := plan.NewGraph(tasks, nil)
	order, numbers := numberTasks(g)
	dir = path.Join(dir, unit)
	files := map[string][]byte{}
	overview := fmt.Sprintf("---\nunit: %s\ndepends_on: %s\n---\n\n%s\n", discovery.Quote(unit), yamlList(after), h1(unit))
	for _, n := range order {
		var deps []string
		for _, dep := range g.Deps[n] {
			deps = append(deps, strconv.Itoa(numbers[dep]))
		}
		name := fmt.Sprintf("%02d-%s.md", numbers[n], slug(tasks[n].Title))
		files[path.Join(dir, name)] = asText(taskFile(&tasks[n], numbers[n], deps))
		overview += fmt.Sprintf("%d. %s (`%s`)\n", numbers[n], oneLine(tasks[n].Title), name)
	}
	files[path.Join(dir, discovery.PlanFile)] = asText(overview)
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
	front := fmt.Sprintf("task: %d\nstatus: pending\nbackpressure: %s\ndepends_on: %s\n", number, discovery.Quote(oneCommand(t.Checks)), yamlList(deps))
	if t.Start.Model != "" {
		front += "model: " + discovery.Quote(t.Start.Model) + "\n"
	}
	if t.Start.Thinking != "" {
		front += "thinking: " + discovery.Quote(string(t.Start.Thinking)) + "\n"
	}
	if len(t.Files) > 0 {
		front += "files: " + yamlList(t.Files) + "\n"
	}
	return "---\n" + front + "---\n\n" + taskText(t.Title, t.Body)
}

func taskText(title, body string) string {
	if body == "" {
		return h1(title)
	}
	return h1(title) + "\n" + strings.TrimSuffix(body, "\n") + "\n"
}

// oneCommand gives each check a subshell, on lines of its own in case it ends
// in a comment.
func oneCommand(checks []string) string {
	if len(checks) < 2 {
		return strings.Join(checks, "")
	}
	return "(\n" + strings.Join(checks, "\n) && (\n") + "\n)"
}

func h1(title string) string {
	if title = oneLine(title); strings.HasSuffix(title, "#") {
		title += " #" // Markdown drops one closing run of #.
	}
	return "# " + title + "\n"
}

func yamlList[S ~string](items []S) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = discovery.Quote(string(item))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// slug makes part of a file name from a title.
func slug(title string) string {
	const longest = 40
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "-"))
	if len(name) == 0 {
		return "task"
	}
	return strings.TrimSuffix(string(name[:min(len(name), longest)]), "-")
}

// asText replaces the bytes that would stop a new file from being read.
func asText(content string) []byte {
	return []byte(withoutNUL(strings.ToValidUTF8(content, "\ufffd")))
}
