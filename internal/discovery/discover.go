package discovery

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"pawl/internal/plan"
)

// Discover reads and checks every unit in dir. An invalid plan gives no units
// and a *ValidationResult that holds all of its errors.
func Discover(dir string) ([]*Unit, error) { return DiscoverFS(osPaths{}, filepath.Clean(dir)) }

// DiscoverFS is Discover on a folder of fsys, which must be safe for concurrent use.
func DiscoverFS(fsys fs.FS, dir string) ([]*Unit, error) {
	parsed, problems := scan(fsys, dir)
	if problems.HasErrors() {
		return nil, newResult(problems, parsed...)
	}
	units := make([]*Unit, len(parsed))
	for i, u := range parsed {
		units[i] = u.Unit
	}
	return units, nil
}

// DiscoverUnit reads and checks the one unit in dir, leaving aside its
// dependencies on other units.
func DiscoverUnit(dir string) (*Unit, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return DiscoverUnitFS(osPaths{}, abs)
}

// DiscoverUnitFS is DiscoverUnit on a folder of fsys.
func DiscoverUnitFS(fsys fs.FS, dir string) (*Unit, error) {
	f := listFolder(fsys, dir)
	if f.problems.HasErrors() {
		return nil, newResult(f.problems)
	}
	if !f.isUnit() {
		return nil, newResult(plan.Problems{plan.Errorf(dir, 0, "", "not a unit; it needs %s and a task file named like 01-setup.md", PlanFile)})
	}
	u := f.read(fsys)
	if u.problems.HasErrors() {
		return nil, newResult(u.problems, u)
	}
	return u.Unit, nil
}

// Graph reads and checks the units in dir, and gives their tasks with one set a
// unit. The plan is nil if there are errors or no units.
func Graph(fsys fs.FS, dir string) (*plan.Plan, plan.Problems) {
	units, problems := scan(fsys, dir)
	if problems.HasErrors() || len(units) == 0 {
		return nil, problems
	}
	count := 0
	for _, u := range units {
		count += len(u.graph)
	}
	p := &plan.Plan{Path: dir, Tasks: make([]plan.Task, 0, count)}
	present := presentUnits(units)
	for _, u := range units {
		u.addTo(p, present)
	}
	return p, problems
}

func scan(fsys fs.FS, dir string) ([]*parsedUnit, plan.Problems) {
	folders, problems := listFolders(fsys, dir)
	count := 0
	for _, f := range folders {
		problems = append(problems, f.problems...)
		if f.isUnit() {
			count += len(f.taskFiles)
		}
	}
	if tooMany := plan.CheckCount(dir, count); tooMany != nil {
		return nil, tooMany
	}
	folders = slices.DeleteFunc(folders, func(f *folder) bool { return !f.isUnit() })
	units := inParallel(folders, func(f *folder) *parsedUnit { return f.read(fsys) })
	return units, append(problems, checkUnits(units, func(id string) bool { return isArchived(fsys, dir, id) })...)
}

// isArchived looks for a unit in completed/tasks beside the plan's folder, and
// in specs/completed/tasks.
func isArchived(fsys fs.FS, dir, id string) bool {
	if id != path.Base(id) || id == "." || id == ".." || id == "/" {
		return false
	}
	return slices.ContainsFunc([]string{path.Join(dir, ".."), "specs"}, func(parent string) bool {
		info, err := fs.Stat(fsys, path.Join(parent, "completed", "tasks", id))
		return err == nil && info.IsDir()
	})
}
