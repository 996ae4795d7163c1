package discovery

import (
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// folder is what one folder holds, before any file is read.
type folder struct {
	dir       string
	hasPlan   bool
	taskFiles []string
	problems  plan.Problems
}

func (f *folder) isUnit() bool { return f.hasPlan && len(f.taskFiles) > 0 }

func listFolder(fsys fs.FS, dir string) *folder {
	f := &folder{dir: dir}
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		f.problems = planfile.Unreadable(dir, err)
	}
	var lookalikes []string
	for _, e := range entries {
		switch name := e.Name(); {
		case e.IsDir():
		case name == PlanFile:
			f.hasPlan = true
		case IsTaskFile(name):
			f.taskFiles = append(f.taskFiles, name)
		case looksLikeTaskFile(name):
			lookalikes = append(lookalikes, name)
		}
	}
	for _, name := range lookalikes {
		f.skip(path.Join(dir, name), "a task file is named with two digits and a hyphen; rename it like 01-setup.md")
	}
	if f.hasPlan && !f.isUnit() {
		f.skip(dir, "the folder has no task file; add one named like 01-setup.md")
	} else if len(f.taskFiles) > 0 && !f.isUnit() {
		f.skip(dir, fmt.Sprintf("the folder has task files but no %s; add one with `unit: %s` as front matter",
			PlanFile, path.Base(dir)))
	}
	return f
}

func (f *folder) skip(file, why string) {
	f.problems = append(f.problems, plan.Warnf(file, 0, "", "skipped: %s", why))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsTaskFile reports whether name is that of a task file, such as 01-setup.md.
func IsTaskFile(name string) bool {
	matched, _ := path.Match("[0-9][0-9]-*.md", name) // Only a malformed pattern is an error.
	return matched
}

func looksLikeTaskFile(name string) bool {
	name = strings.ToLower(name)
	stem := strings.TrimLeft(strings.TrimPrefix(name, "task"), "-_ ")
	return stem != "" && isDigit(stem[0]) && slices.Contains([]string{".md", ".markdown", ".txt"}, path.Ext(name))
}

// listFolders lists each sub-folder of dir.
func listFolders(fsys fs.FS, dir string) ([]*folder, plan.Problems) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, planfile.Unreadable(dir, err)
	}
	var dirs []string
	var problems plan.Problems
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		switch {
		case e.IsDir():
			dirs = append(dirs, name)
		case IsTaskFile(e.Name()):
			problems = append(problems, plan.Warnf(name, 0, "",
				"skipped: a task file belongs to a unit; move it into a unit's folder"))
		case e.Type()&fs.ModeSymlink != 0 && IsUnit(fsys, name):
			problems = append(problems, plan.Warnf(name, 0, "",
				"skipped: progress cannot be committed through a link; move the unit here"))
		}
	}
	return inParallel(dirs, func(dir string) *folder { return listFolder(fsys, dir) }), problems
}

// IsUnit reports whether dir is a unit's own folder.
func IsUnit(fsys fs.FS, dir string) bool { return listFolder(fsys, dir).isUnit() }

// read reads each file of the folder once. A file that cannot be read is kept without content, so that its task is
// not also reported as missing.
func (f *folder) read(fsys fs.FS) *parsedUnit {
	unread := map[string]plan.Problems{}
	contentOf := func(name string) string {
		file := path.Join(f.dir, name)
		content, problems := planfile.Read(fsys, file)
		if problems != nil {
			unread[file] = problems
		}
		return content
	}
	unit := &Unit{ID: path.Base(f.dir), Dir: f.dir, Content: contentOf(PlanFile)}
	unit.Tasks = make([]Task, len(f.taskFiles))
	for i, name := range f.taskFiles {
		unit.Tasks[i] = Task{Name: name, Content: contentOf(name)}
	}
	parsed := parseUnit(unit)
	parsed.unread = unread
	unit.Status = parsed.front.Status
	for i, t := range parsed.tasks {
		unit.Tasks[i] = Task{Name: t.name, Content: t.content, Status: t.Status, Number: t.Task}
	}
	return parsed
}

// inParallel gives the output of work for each input, in order.
func inParallel[In, Out any](inputs []In, work func(In) Out) []Out {
	outputs := make([]Out, len(inputs))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, input := range inputs {
		workers.Go(func() error {
			outputs[i] = work(input)
			return nil
		})
	}
	_ = workers.Wait() // No worker fails.
	return outputs
}
