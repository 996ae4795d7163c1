package discovery

import (
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pawl/internal/plan"
)

// folder is what one folder holds, before any file is read.
type folder struct {
	dir       string
	hasPlan   bool
	taskFiles []string
	// irregular is set if the folder holds links or special files.
	irregular bool
	problems  plan.Problems
}

func (f *folder) isUnit() bool { return f.hasPlan && len(f.taskFiles) > 0 }

func listFolder(fsys fs.FS, dir string) *folder {
	f := &folder{dir: dir}
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		f.problems = Unreadable(dir, err)
	}
	var lookalikes []string
	for _, e := range entries {
		f.irregular = f.irregular || !e.IsDir() && !e.Type().IsRegular()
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
		f.skip(dir, "the folder has task files but no "+PlanFile+"; add one with `unit: "+path.Base(dir)+"` as front matter")
	}
	return f
}

func (f *folder) skip(file, why string) {
	f.problems = append(f.problems, plan.Warnf(file, 0, "", "skipped: %s", why))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsTaskFile reports whether name is that of a task file, such as 01-setup.md.
func IsTaskFile(name string) bool {
	return len(name) >= len("00-.md") && isDigit(name[0]) && isDigit(name[1]) && name[2] == '-' && strings.HasSuffix(name, ".md")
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
		return nil, Unreadable(dir, err)
	}
	var dirs []string
	var problems plan.Problems
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		switch {
		case e.IsDir():
			dirs = append(dirs, name)
		case IsTaskFile(e.Name()):
			problems = append(problems, plan.Warnf(name, 0, "", "skipped: a task file belongs to a unit; move it into a unit's folder"))
		case e.Type()&fs.ModeSymlink != 0 && IsUnit(fsys, name):
			problems = append(problems, plan.Warnf(name, 0, "", "skipped: progress cannot be committed through a link; move the unit here"))
		}
	}
	return inParallel(dirs, func(dir string) *folder { return listFolder(fsys, dir) }), problems
}

// IsUnit reports whether dir is a unit's own folder.
func IsUnit(fsys fs.FS, dir string) bool { return listFolder(fsys, dir).isUnit() }

// read reads each file of the folder once. A file that cannot be read is kept
// without content and named in unread, so that it causes no further problems.
func (f *folder) read(fsys fs.FS) *parsedUnit {
	u := &Unit{ID: path.Base(f.dir), Dir: f.dir, Tasks: make([]Task, len(f.taskFiles))}
	unread := map[string]plan.Problems{}
	read := readRegular
	if f.irregular {
		read = ReadFile
	}
	content := func(name string) string {
		text, problems := read(fsys, path.Join(f.dir, name))
		if problems != nil {
			unread[name] = problems
		}
		return text
	}
	u.Content = content(PlanFile)
	for i, name := range f.taskFiles {
		u.Tasks[i] = Task{Name: name, Content: content(name)}
	}
	parsed := parseUnit(u, unread)
	u.Status = parsed.front.Status
	for i, t := range parsed.tasks {
		u.Tasks[i] = Task{Name: t.name, Content: t.content, Status: t.Status, Number: t.Task}
	}
	parsed.problems = append(parsed.problems, parsed.checkTasks()...)
	return parsed
}

func inParallel[In, Out any](inputs []In, work func(In) Out) []Out {
	outputs := make([]Out, len(inputs))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(inputs)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(inputs)); i = taken.Add(1) - 1 {
				outputs[i] = work(inputs[i])
			}
		})
	}
	workers.Wait()
	return outputs
}
