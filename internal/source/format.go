// Package source turns a plan in any of the formats that pawl reads into one
// task graph, and records progress in the plan's own files. Every fs.FS here is
// a repository's root, and must be safe for concurrent use.
package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"pawl/internal/discovery"
	"pawl/internal/plan"
	"pawl/internal/source/checklist"
)

// The formats, beside the dialects of package checklist.
const (
	Units      plan.Format = "units"
	Queue      plan.Format = "queue"
	TaskMaster plan.Format = "taskmaster"
	Ralph      plan.Format = "ralph"
	Inline     plan.Format = "inline"
)

// InlinePath is the plan path that stands for the tasks in the configuration.
const InlinePath = "pawl.yaml"

// IsInline reports whether a plan's path is InlinePath in some project's folder.
func IsInline(name string) bool { return path.Base(name) == InlinePath }

// Options are what Load needs beyond the plan's files.
type Options struct {
	// Tag selects one of the lists in a Task Master file.
	Tag string
	// Inline holds the tasks of the configuration, for InlinePath.
	Inline []plan.Task
}

// Load reads and checks the plan at a file or folder, whose format it
// recognises by content. The plan is nil exactly when there are errors.
func Load(fsys fs.FS, name string, opts Options) (*plan.Plan, plan.Problems) {
	p, problems := load(fsys, path.Clean(name), opts)
	if p == nil && !problems.HasErrors() {
		problems = append(problems, plan.Errorf(name, 0, "",
			"no task found in any format that pawl reads; run `pawl plan` to turn a document or an idea into tasks"))
	}
	problems = problems.Shortened()
	if problems.HasErrors() {
		return nil, problems
	}
	return p, problems
}

// load gives no plan and no error for something that is not a plan. A plan
// that comes with errors is good only for its Format.
func load(fsys fs.FS, name string, opts Options) (*plan.Plan, plan.Problems) {
	p, problems := read(fsys, name, opts)
	if p == nil || len(p.Tasks) == 0 && !problems.HasErrors() {
		return nil, problems
	}
	queue := p.Format == Queue
	p.Traits = plan.Traits{
		Units: p.Format == Units, KeepsNoProgress: p.Format == Inline,
		RecordsFailures: queue, TakesFixes: queue, NamesClaudeModels: queue, SetsProcedure: queue,
	}
	if opts.Tag != "" && p.Format != TaskMaster {
		problems = append(problems, plan.Errorf(p.Path, 0, "", "only Task Master plans have tags, and this is a %s plan; leave out --tag", p.Format))
	}
	if p.Format != Units { // Discovery has run the same checks, a unit at a time.
		problems = append(problems, plan.Check(p)...)
	}
	if problems.HasErrors() {
		return p, problems
	}
	p.Index = make(map[plan.TaskID]int, len(p.Tasks))
	for i := range p.Tasks {
		p.Index[p.Tasks[i].ID] = i
	}
	p.Files = slices.Compact(slices.Sorted(slices.Values(append(p.Files, widenPath(p)))))
	return p, append(problems, applyWiden(fsys, p)...)
}

func read(fsys fs.FS, name string, opts Options) (*plan.Plan, plan.Problems) {
	if IsInline(name) {
		return &plan.Plan{Format: Inline, Path: name, Tasks: slices.Clone(opts.Inline), Files: []string{name}}, nil
	}
	if !fs.ValidPath(name) {
		return nil, plan.Problems{plan.Errorf(name, 0, "", "the plan is outside the repository, where its progress cannot be committed; move it inside")}
	}
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, discovery.Unreadable(name, err)
	case info.IsDir():
		return readFolder(fsys, name, opts)
	case belongsToUnit(fsys, name):
		return nil, insideUnit(path.Dir(name))
	}
	return readFile(fsys, name, opts)
}

// planFiles are the files that make their folder a plan, most telling first.
var planFiles = []string{
	orderFile, "tasks.md", "tasks.json", "tasks/tasks.json", "prd.json", "TASKS.md",
}

func readFolder(fsys fs.FS, dir string, opts Options) (*plan.Plan, plan.Problems) {
	if discovery.IsUnit(fsys, dir) && dir != "." {
		return nil, insideUnit(dir)
	}
	if isRelease(fsys, dir) {
		return readRelease(fsys, dir)
	}
	p, problems := readUnits(fsys, dir)
	if p != nil {
		return p, problems
	}
	for _, name := range planFiles {
		if file := path.Join(dir, name); exists(fsys, file) {
			return readFile(fsys, file, opts)
		}
	}
	return nil, problems
}

func readFile(fsys fs.FS, file string, opts Options) (*plan.Plan, plan.Problems) {
	content, problems := discovery.ReadFile(fsys, file)
	if problems != nil {
		return nil, problems
	}
	var p *plan.Plan
	if isJSON(file, content) {
		p, problems = readJSON(fsys, file, content, opts)
	} else {
		p, problems = checklist.Read(file, []byte(content))
	}
	if p != nil && p.Format != Queue {
		p.Path, p.Files = file, []string{file}
		addDocs(p.Tasks, siblingDocs(fsys, p))
	}
	return p, problems
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// chain makes tasks run in the order given. A task also waits for the last open
// one, since a task that is done holds nothing back.
func chain(tasks []plan.Task) {
	lastOpen := -1
	for i := range tasks {
		if lastOpen >= 0 && lastOpen != i-1 && !tasks[i].Done && tasks[lastOpen].ID != tasks[i].ID {
			tasks[i].DependsOn = append(tasks[i].DependsOn, tasks[lastOpen].ID)
		}
		if i > 0 && tasks[i-1].ID != tasks[i].ID {
			tasks[i].DependsOn = append(tasks[i].DependsOn, tasks[i-1].ID)
		}
		if !tasks[i].Done {
			lastOpen = i
		}
	}
}

// oneLine makes text fit to be a title.
func oneLine(text string) string { return strings.Join(strings.Fields(withoutNUL(text)), " ") }

// withoutNUL drops the one byte that no command line or commit message can hold.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "") }
