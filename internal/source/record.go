package source

import (
	"fmt"
	"io/fs"
	"slices"

	"pawl/internal/discovery"
	"pawl/internal/plan"
)

// RecordsFailures reports whether a format has a place for a task that failed.
func RecordsFailures(f plan.Format) bool { return f == Queue }

// Record gives the new content of each file that progress changes, or nil for a
// file to delete. It starts from the files in fsys, which may hold later marks
// than p, and progress that they already hold changes nothing.
func Record(fsys fs.FS, p *plan.Plan, progress []plan.Progress) (map[string][]byte, error) {
	var marks []mark
	for _, entry := range progress {
		task, ok := findTask(p, entry.Task)
		if !ok {
			return nil, fmt.Errorf("%s has no task %q to record progress on", p.Path, entry.Task)
		}
		if !entry.Failed || RecordsFailures(p.Format) {
			marks = append(marks, mark{entry, task})
		}
	}
	c := newChanges(fsys)
	var err error
	switch {
	case len(marks) == 0, p.Format == Inline:
	case p.Format == Units:
		err = recordUnits(c, marks)
	case p.Format == Queue:
		err = recordQueues(c, marks)
	default:
		err = c.edit(p.Path, func(content string) (string, error) { return markFile(p, content, marks) })
	}
	if err != nil {
		return nil, err
	}
	return c.files, nil
}

// mark is progress along with its task.
type mark struct {
	plan.Progress
	task *plan.Task
}

// findTask searches only if Tasks were changed after loading.
func findTask(p *plan.Plan, id plan.TaskID) (*plan.Task, bool) {
	i, ok := p.Index[id]
	if !ok || i >= len(p.Tasks) || p.Tasks[i].ID != id {
		if i = slices.IndexFunc(p.Tasks, func(t plan.Task) bool { return t.ID == id }); i < 0 {
			return nil, false
		}
	}
	return &p.Tasks[i], true
}

// changes is a set of new file contents, read through to the files beneath.
type changes struct {
	fsys  fs.FS
	files map[string][]byte
}

func newChanges(fsys fs.FS) *changes { return &changes{fsys, map[string][]byte{}} }

func (c *changes) exists(file string) bool {
	if content, changed := c.files[file]; changed {
		return content != nil
	}
	return exists(c.fsys, file)
}

func (c *changes) read(file string) (string, error) {
	if content := c.files[file]; content != nil {
		return string(content), nil
	}
	content, problems := discovery.ReadFile(c.fsys, file)
	if problems != nil {
		return "", problems
	}
	return content, nil
}

func (c *changes) edit(file string, change func(content string) (string, error)) error {
	before, err := c.read(file)
	if err != nil {
		return err
	}
	after, err := change(before)
	if err == nil && after != before {
		c.files[file] = []byte(after)
	}
	return err
}

// editOrCreate takes a file that does not exist for an empty one.
func (c *changes) editOrCreate(file string, change func(content string) (string, error)) error {
	if c.exists(file) {
		return c.edit(file, change)
	}
	content, err := change("")
	if err == nil && content != "" {
		c.files[file] = []byte(content)
	}
	return err
}
