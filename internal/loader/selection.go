package loader

import (
	"errors"
	"slices"

	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/suggest"
)

// Selection is the part of a plan that a command is about; the zero value is all of it.
type Selection struct {
	Units []string
	Tasks []plan.TaskID
}

// IsAll reports whether nothing narrows the plan.
func (s Selection) IsAll() bool { return len(s.Units)+len(s.Tasks) == 0 }

// In gives the selected tasks, or nil for all.
func (s Selection) In(p *plan.Plan) ([]plan.TaskID, error) {
	if s.IsAll() {
		return nil, nil
	}
	var ids, only []plan.TaskID
	var groups []string
	for i := range p.Tasks {
		t := &p.Tasks[i]
		ids = append(ids, t.ID)
		groups = append(groups, t.Group)
		if slices.Contains(s.Units, t.Group) || slices.Contains(s.Tasks, t.ID) {
			only = append(only, t.ID)
		}
	}
	return only, errors.Join(unknown("--unit", s.Units, groups, p), unknown("--task", s.Tasks, ids, p))
}

func unknown[S ~string](flag string, asked, known []S, p *plan.Plan) error {
	for _, name := range asked {
		if slices.Contains(known, name) {
			continue
		}
		if near, ok := suggest.Closest(name, known); ok {
			return project.Refuse("%s: %s has no %q; did you mean %s?", flag, p.Path, name, near)
		}
		return project.Refuse("%s: %s has no %q; `pawl status` lists what it has", flag, p.Path, name)
	}
	return nil
}
