package source

import (
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

const (
	widenName    = "pawl-deps.yaml"
	widenVersion = "1"
	widenHeader  = `# The true dependencies of the plan beside this file, from "pawl plan --widen".
# A task listed here waits only for the tasks after its name. Any other task
# waits for all that it did before. Delete this file to go back to the plan's order.
version: ` + widenVersion + "\ndepends_on:\n"
)

// widenPath gives where a plan's pawl-deps.yaml is, or would be.
func widenPath(p *plan.Plan) string {
	if p.IsFolder {
		return path.Join(p.Path, widenName)
	}
	stem := strings.TrimSuffix(p.Path, path.Ext(p.Path))
	if !SameTag(p.Tag, "") {
		stem += "." + url.PathEscape(p.Tag)
	}
	return stem + "." + widenName
}

// Widen gives the file that makes Load replace the dependencies of the tasks in deps.
func Widen(p *plan.Plan, deps map[plan.TaskID][]plan.TaskID) (file string, content []byte) {
	ids := slices.Sorted(maps.Keys(deps))
	slices.SortStableFunc(ids, func(a, b plan.TaskID) int { return p.Index[a] - p.Index[b] })
	content = []byte(widenHeader)
	for _, id := range ids {
		content = append(content, "  "+planfile.QuoteYAML(string(id))+": "+planfile.YAMLList(deps[id])+"\n"...)
	}
	return widenPath(p), content
}

// listing is one task's line in the file.
type listing struct {
	deps []plan.TaskID
	line int
}

// applyWiden replaces the dependencies of the tasks that pawl-deps.yaml lists, if there is such a file.
func applyWiden(fsys fs.FS, p *plan.Plan) plan.Problems {
	w := widenReader{p: p, file: widenPath(p), listed: map[plan.Node]listing{}}
	if !planfile.Exists(fsys, w.file) {
		return nil
	}
	content, problems := planfile.Read(fsys, w.file)
	if problems != nil {
		return problems
	}
	w.read(content)
	keepOldWaits(p, w.listed)
	// A new cycle passes through a listed task, and is reported at its line.
	located := slices.Clone(p.Tasks)
	for i := range located {
		located[i].File = ""
		if l, ok := w.listed[plan.Node(i)]; ok {
			p.Tasks[i].DependsOn, p.Tasks[i].After = l.deps, nil
			located[i] = plan.Task{ID: located[i].ID, DependsOn: l.deps, File: w.file, Line: l.line}
		}
	}
	return append(w.problems, plan.Cycles(plan.NewGraph(located, p.Sets), located, p.Sets)...)
}

type widenReader struct {
	p        *plan.Plan
	file     string
	listed   map[plan.Node]listing
	problems plan.Problems
}

func (w *widenReader) fail(line int, field, format string, args ...any) {
	w.problems.Addf(plan.Error, w.file, line, field, format, args...)
}

func (w *widenReader) read(content string) {
	nodes, problems := planfile.ParseYAMLMapping(w.file, content, 1)
	if problems != nil {
		w.problems = problems
		return
	}
	version, versionLine := "", 1
	for pair := range slices.Chunk(nodes, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Value == "version":
			version, versionLine = value.Value, key.Line
		case planfile.Fold(key.Value) != "dependson":
			fix := planfile.FixChoice(key.Value, []string{"version", "depends_on"})
			w.fail(key.Line, key.Value, "unknown key; %s", fix)
		case value.Kind == yaml.MappingNode:
			for pair := range slices.Chunk(value.Content, 2) {
				w.readTask(pair[0], pair[1])
			}
		case value.Tag != "!!null":
			w.fail(key.Line, key.Value, "expected tasks; write one indented `TASK: [OTHER, ...]` a line")
		}
	}
	if version == "" {
		w.fail(versionLine, "version", "the version is missing; write `version: %s`, or delete the file", widenVersion)
	} else if version != widenVersion {
		w.fail(versionLine, "version",
			"this pawl reads only `version: %s`; run `pawl plan --widen` again, or upgrade pawl", widenVersion)
	}
}

func (w *widenReader) readTask(key, value *yaml.Node) {
	id := plan.TaskID(key.Value)
	isKnown := func(name plan.TaskID) bool {
		_, ok := w.p.Index[name]
		if !ok {
			fix := plan.FixUnknown(name, "", w.p.Tasks, len(w.problems))
			w.fail(key.Line, "depends_on", "%s has no task %q; %s", w.p.Path, name, fix)
		}
		return ok
	}
	names, isList := planfile.YAMLScalars(value)
	if value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
		names = []string{value.Value}
	} else if !isList && value.Kind != yaml.ScalarNode {
		w.fail(key.Line, "depends_on", "expected a list of task ids; write `%s: [OTHER, ...]`", id)
	}
	l := listing{line: key.Line}
	for _, name := range names {
		if isKnown(plan.TaskID(name)) {
			l.deps = append(l.deps, plan.TaskID(name))
		}
	}
	if !isKnown(id) {
		return
	}
	node := plan.Node(w.p.Index[id])
	if first, twice := w.listed[node]; twice {
		w.fail(key.Line, "depends_on", "task %q is already listed on line %d; keep one of the two", id, first.line)
	}
	w.listed[node] = l
}

// keepOldWaits keeps the order of the tasks that are not listed. If C waited for B and B for A, and B is now listed
// without A, then C must wait for A itself. All that a node used to wait for becomes one set, which keeps the plan
// linear in size.
func keepOldWaits(p *plan.Plan, listed map[plan.Node]listing) {
	g := plan.NewGraph(p.Tasks, p.Sets)
	// A node is loosened if it may no longer wait for all that it did.
	loosened := make([]bool, len(g.Deps))
	for _, n := range g.Order() {
		_, isListed := listed[n]
		followsLoosened := slices.ContainsFunc(g.Deps[n], func(dep plan.Node) bool { return loosened[dep] })
		loosened[n] = isListed && len(g.Deps[n]) > 0 || followsLoosened
	}
	setOf := func(n plan.Node) plan.SetID { return p.Sets[int(n)-len(p.Tasks)].ID }
	names := map[plan.Node]plan.SetID{}
	var needed []plan.Node
	// setsBehind names a set for what each loosened dependency of n used to wait for.
	setsBehind := func(n plan.Node) (sets []plan.SetID) {
		for _, dep := range g.Deps[n] {
			if !loosened[dep] {
				continue
			}
			if _, named := names[dep]; !named {
				needed = append(needed, dep)
				if g.IsTask(dep) {
					names[dep] = plan.SetID("before task " + p.Tasks[dep].ID)
				} else {
					names[dep] = "before set " + setOf(dep)
				}
			}
			sets = append(sets, names[dep])
		}
		return sets
	}
	for i := range p.Tasks {
		if _, isListed := listed[plan.Node(i)]; !isListed && !p.Tasks[i].Done {
			p.Tasks[i].After = append(slices.Clip(p.Tasks[i].After), setsBehind(plan.Node(i))...)
		}
	}
	for i := 0; i < len(needed); i++ {
		n := needed[i]
		set := plan.Set{ID: names[n], After: setsBehind(n)}
		for _, dep := range g.Deps[n] {
			if g.IsTask(dep) {
				set.Tasks = append(set.Tasks, p.Tasks[dep].ID)
			} else {
				set.After = append(set.After, setOf(dep))
			}
		}
		p.Sets = append(p.Sets, set)
	}
}
