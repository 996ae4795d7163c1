// Package units is the source for plans in the units format, which package discovery reads, checks and marks. It also
// writes new units for the planner.
package units

import (
	"io/fs"
	"path"
	"slices"

	"pawl/internal/discovery"
	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// Format names these plans.
const Format plan.Format = "units"

// UsualFolder is where a project keeps its units.
const UsualFolder = "specs/tasks"

// Source implements source.Source.
type Source struct{}

// About describes the source.
func (Source) About() planfile.About {
	return planfile.About{Formats: []plan.Format{Format}, Traits: plan.Traits{Units: true}, Rank: 10}
}

// Candidates gives the usual folder, unless an order file makes it a queue.
func (Source) Candidates(fsys fs.FS) []string {
	if planfile.Exists(fsys, path.Join(UsualFolder, "order.json")) {
		return nil
	}
	return planfile.Glob(fsys, UsualFolder)
}

// Recognises takes any folder, so that Load can say why one that nearly holds units does not. It also takes the files
// of a unit, so that Load can say how to run that unit.
func (Source) Recognises(target *planfile.Target) bool {
	return target.Kind == planfile.Folder || target.Kind == planfile.Text && belongsToUnit(target.FS, target.Path)
}

// belongsToUnit reports whether file is a unit's plan file or one of its tasks.
func belongsToUnit(fsys fs.FS, file string) bool {
	name := path.Base(file)
	return (name == discovery.PlanFile || discovery.IsTaskFile(name)) && isUnit(fsys, path.Dir(file))
}

func isUnit(fsys fs.FS, dir string) bool { return dir != "." && discovery.IsUnit(fsys, dir) }

// Load reads the units of a folder.
func (Source) Load(target *planfile.Target) (*plan.Plan, plan.Problems) {
	dir := target.Path
	if target.Kind != planfile.Folder {
		dir = path.Dir(dir)
	}
	if isUnit(target.FS, dir) {
		return nil, plan.Problems{plan.Errorf(dir, 0, "",
			"this is one unit of a plan; name the plan's folder and pick the unit: `pawl run %s --unit %s`",
			path.Dir(dir), path.Base(dir))}
	}
	p := Empty(dir)
	graph, problems := discovery.Graph(target.FS, dir)
	if problems.HasErrors() {
		return p, problems
	}
	if graph == nil {
		return nil, problems
	}
	p.Tasks, p.Sets = graph.Tasks, graph.Sets
	if dir == "." { // The rest of the repository is no part of the plan.
		p.Files = nil
		for _, unit := range p.Sets {
			p.Files = append(p.Files, string(unit.ID)+"/")
		}
	}
	return p, problems
}

// Empty gives the plan of a folder that has no unit yet.
func Empty(dir string) *plan.Plan {
	traits := Source{}.About().Traits
	return &plan.Plan{Format: Format, Traits: traits, Path: dir, IsFolder: true, Files: []string{dir + "/"}}
}

// AnyIn reports, without parsing, whether a folder has a unit in it.
func AnyIn(fsys fs.FS, dir string) bool {
	entries, _ := fs.ReadDir(fsys, dir) // A folder that is not there has no unit.
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() && discovery.IsUnit(fsys, path.Join(dir, e.Name()))
	})
}

// Mark sets the status of each task, and that of a unit along with its last task.
func (Source) Mark(changes *planfile.Changes, _ *plan.Plan, marks []planfile.Mark) error {
	for _, m := range marks {
		file := m.Listed.File
		err := changes.Edit(file, func(content string) (string, error) { return discovery.MarkTask(file, content) })
		if err == nil && m.Group != nil {
			err = markUnit(changes, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func markUnit(changes *planfile.Changes, last planfile.Mark) error {
	file := path.Join(path.Dir(last.Listed.File), discovery.PlanFile)
	return changes.Edit(file, func(content string) (string, error) {
		content, err := discovery.MarkUnit(file, content, last.Group.Branch, last.Group.Started, last.Finished)
		if err != nil || last.Group.PullRequest == 0 {
			return content, err
		}
		return discovery.MarkPullRequest(file, content, last.Group.PullRequest)
	})
}
