package checklist

import (
	"slices"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// Reopen clears the marks of the tasks, and those of their parents.
func (Source) Reopen(changes *planfile.Changes, p *plan.Plan, marks []planfile.Mark) error {
	return changes.Edit(p.Path, func(content string) (string, error) {
		o, _, entries := findTasks(p.Path, []byte(content))
		for _, m := range marks {
			i := slices.IndexFunc(entries, func(e *entry) bool { return e.id == m.Task })
			if i < 0 {
				return "", planfile.ErrTaskGone(p.Path, m.Task)
			}
			for e := entries[i]; e != nil && e.done; e = e.parent {
				o.untick(e)
				e.done = false
			}
		}
		return string(o.Bytes()), nil
	})
}

// untick undoes tick.
func (o *outline) untick(e *entry) {
	if e.heading != nil && len(e.boxes) == 1 && e.boxes[0].isMark() {
		o.removeMark(e.boxes[0].line)
		return
	}
	for _, b := range e.boxes {
		o.Lines[b.line].SetMark(" ")
	}
	if e.isItem {
		o.Lines[e.line].Raw = withoutItemMark(o.Lines[e.line].Raw)
	}
	if e.headingMark != "" {
		o.Lines[e.line].Raw = strings.Replace(o.Lines[e.line].Raw, e.headingMark, openMark, 1)
	}
	if e.status > 0 {
		o.setStatus(e, "pending")
	}
}

// removeMark takes out the ticked line that a section was given, and the empty one after it.
func (o *outline) removeMark(line int) {
	o.Lines[line].Raw = ""
	if line+1 < len(o.Lines) && o.Lines[line+1].Blank() {
		o.Lines[line+1].Raw = ""
	}
}
