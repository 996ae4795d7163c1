package checklist

import (
	"sort"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/markdown"
)

// outline is what every dialect reads: the headings and checkboxes outside code.
type outline struct {
	*markdown.Document
	path     string
	headings []*heading
	boxes    []box
}

type heading struct {
	title       string
	level, line int
	// end is the line of the next heading of any level.
	end    int
	parent *heading
}

type box struct {
	markdown.Checkbox
	line, indent int
	// under is nil above the first heading.
	under *heading
}

// entry is a task, or the parent of some, as the lines [line, end).
type entry struct {
	id        plan.TaskID
	title     string
	line, end int
	under     *heading
	// boxes are its own checkbox, if it is one, and its steps.
	boxes []box
	// status is the line of a section's "Status:" field, or 0.
	status         int
	done, parallel bool
	// headingMark is the checkbox or the tick in a section's heading, if any.
	headingMark string
	// ownsDependencies marks a section whose "Depends on:" field replaces file order.
	ownsDependencies bool
	dependencies     string

	parent                 *entry
	children, openChildren int
}

func newOutline(path string, content []byte) *outline {
	o := &outline{Document: markdown.Parse(content), path: path}
	var current *heading
	for i := range o.Lines {
		line := &o.Lines[i]
		if line.Level > 0 && !strings.HasPrefix(strings.TrimSpace(line.Text), ">") && !isBox(*line) {
			current = o.addHeading(current, i)
		} else if checkbox, ok := line.Checkbox(); ok && !line.Literal {
			o.boxes = append(o.boxes, box{checkbox, i, line.Indent(), current})
		}
	}
	return o
}

func isBox(line markdown.Line) bool {
	_, ok := line.Checkbox()
	return ok
}

func (o *outline) addHeading(previous *heading, line int) *heading {
	h := &heading{
		title: o.Lines[line].Title, level: o.Lines[line].Level, line: line, end: len(o.Lines), parent: previous,
	}
	if previous != nil {
		previous.end = line
	}
	for h.parent != nil && h.parent.level >= h.level {
		h.parent = h.parent.parent
	}
	o.headings = append(o.headings, h)
	return h
}

// boxesIn gives the checkboxes on the lines [from, to).
func (o *outline) boxesIn(from, to int) []box {
	index := func(line int) int {
		return sort.Search(len(o.boxes), func(i int) bool { return o.boxes[i].line >= line })
	}
	return o.boxes[index(from):index(to)]
}

// boxEntry makes an entry of a checkbox and what belongs to it above limit.
func (o *outline) boxEntry(b box, limit int) *entry {
	if b.under != nil {
		limit = min(limit, b.under.end)
	} else if len(o.headings) > 0 {
		limit = min(limit, o.headings[0].line)
	}
	end := b.line + 1
	for end < limit && o.continues(b, end) {
		end++
	}
	return &entry{title: b.Text, line: b.line, end: end, under: b.under, boxes: o.boxesIn(b.line, end), done: b.Done()}
}

// continues reports whether a line belongs to the checkbox above it. Bullets, code and wrapped text do so even if they
// are not indented.
func (o *outline) continues(b box, at int) bool {
	line := o.Lines[at]
	if line.Blank() || line.Literal || line.Indent() > b.indent {
		return true
	}
	_, isItem := line.Item()
	return !isBox(line) && !line.Rule() && (isItem || !o.Lines[at-1].Blank())
}

// sectionEntry makes an entry of a heading and the lines below it, up to end.
func (o *outline) sectionEntry(h *heading, end int) *entry {
	e := &entry{title: h.title, line: h.line, end: end, under: h.parent, boxes: o.boxesIn(h.line, end)}
	ticked, open := 0, 0
	for _, b := range e.boxes {
		if b.Done() {
			ticked++
		} else if !describesBoxes(b) {
			open++
		}
	}
	e.done = ticked > 0 && open == 0
	return e
}

// describesBoxes marks a step that explains the notation, which ralphex never
// counts as work left.
func describesBoxes(b box) bool {
	return strings.Contains(b.Text, "[ ]") || strings.Contains(b.Text, "[x]") || strings.Contains(b.Text, "[X]")
}

func (o *outline) problem(severity plan.Severity, line int, message string) plan.Problem {
	return plan.Problem{Severity: severity, File: o.path, Line: line + 1, Message: message}
}
