package plan

import (
	"slices"
	"strings"
)

// Unit is the unit of a task in a plan of units.
func (id TaskID) Unit() string {
	unit, _, _ := strings.Cut(string(id), "/")
	return unit
}

// ComesAfter reports whether the task's unit depends on the given one.
func (t *Task) ComesAfter(unit string) bool { return slices.Contains(t.After, SetID(unit)) }

// Narrow leaves only one unit's tasks in the plan, free of the units before it.
func (p *Plan) Narrow(unit string) {
	p.Tasks = slices.DeleteFunc(p.Tasks, func(t Task) bool { return t.Group != unit })
	p.Sets = nil
	for i := range p.Tasks {
		p.Tasks[i].After = nil
	}
	p.Reindex()
}
