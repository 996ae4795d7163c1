package checklist

import (
	"slices"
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
	// tables has the table of each row, by its line.
	tables map[int]table
	// title is the heading that names the whole file, if there is one.
	title   *heading
	verdict verdict
	// notes say how the file was read, where that is not plain.
	notes plan.Problems
	// isDoubted is set if a note says that the tasks, or their progress, may have been misread.
	isDoubted bool
}

// verdict is how sure the reader is of the tasks that it chose.
type verdict int

const (
	sure verdict = iota
	// guessed tasks might as well be chapters, or an account of the work.
	guessed
	// undecided is the verdict on a file with two equally likely lists of tasks.
	undecided
)

type heading struct {
	title       string
	level, line int
	// end is the line of the next heading of any level, and sectionEnd that of the next that is not below this one.
	end, sectionEnd int
	parent          *heading
	ordinal
	isLeadIn bool
	// isPriority is set if its number only ranks the work below it.
	isPriority bool
	// listsOrders is set if half of the checkboxes right under it, or more, ask for a change.
	listsOrders bool
	// hasTableOfSteps is set if its list is a numbered table with a column such as "Phase" or "Task".
	hasTableOfSteps bool
	// summary is the checkbox that stands for this heading in a list elsewhere, if any.
	summary *box
	// aside is that of the outermost heading that sets this one aside, and asideTitle that heading's.
	aside      aside
	asideTitle string
}

type box struct {
	markdown.Checkbox
	line, indent int
	// under is nil above the first heading.
	under *heading
	// aside is set under a heading or a label that makes the checkbox no task, which is asideTitle.
	aside      aside
	asideTitle string
}

// pawl adds a checkbox with markText to a task that has none, and an empty line.
const (
	markText  = "Done"
	markLines = 2
)

// isMark reports whether pawl added the checkbox, which then says nothing about how the file is to be read.
func (b box) isMark() bool { return b.Text == markText && b.under != nil && b.line <= b.under.line+2 }

// countWritten counts the checkboxes that the author wrote, and not those that pawl added.
func countWritten(boxes []box) int { return len(slices.DeleteFunc(slices.Clone(boxes), box.isMark)) }

func (o *outline) isMarkAt(line int) bool {
	return slices.ContainsFunc(o.boxesIn(line, line+1), box.isMark)
}

func (b *box) setAside(why aside) {
	if b.aside == "" && b.under != nil {
		b.aside, b.asideTitle = why, b.under.title
	}
}

// entry is a task, or the parent of some, as the lines [line, end).
type entry struct {
	id        plan.TaskID
	title     string
	line, end int
	// heading is its own, if it is a section, and under is the one that it lies under.
	heading, under *heading
	// boxes are its own checkbox, if it is one, and its steps.
	boxes []box
	// status is the line of a section's "Status:" field, or 0.
	status int
	// hasStatus is also set for a field that pawl would not rewrite, such as "Status: Blocked".
	hasStatus      bool
	done, parallel bool
	// isItem marks a list item or a lead-in that has no checkbox.
	isItem bool
	// headingMark is the checkbox or the tick in a section's heading, if any.
	headingMark string
	// ownsDependencies marks a section whose "Depends on:" field replaces file order.
	ownsDependencies bool
	dependencies     string

	parent       *entry
	children     []*entry
	openChildren int
}

// newOutline takes the lead-ins, if any are given, for headings.
func newOutline(path string, doc *markdown.Document, leadIns map[int]*heading) *outline {
	o := &outline{Document: doc, path: path, tables: tablesByRow(doc.Lines)}
	var current *heading
	for i := range o.Lines {
		line := &o.Lines[i]
		if line.Level > 0 && !strings.HasPrefix(strings.TrimSpace(line.Text), ">") && !isBox(*line) {
			h := &heading{title: line.Title, level: line.Level, line: i, ordinal: ordinalOf(line.Title)}
			current = o.addHeading(current, h)
		} else if h := leadIns[i]; h != nil {
			current = o.addHeading(current, h)
		} else if checkbox, ok := line.Checkbox(); ok && !line.Literal {
			o.boxes = append(o.boxes, box{Checkbox: checkbox, line: i, indent: line.Indent(), under: current})
		}
	}
	isTopLevel := func(h *heading) bool { return h.level == 1 }
	if len(o.headings) > 0 && isTopLevel(o.headings[0]) && !slices.ContainsFunc(o.headings[1:], isTopLevel) {
		o.title = o.headings[0]
	}
	for _, h := range o.headings {
		isOrder := func(b box) bool { return givesOrder(b.Text) }
		h.listsOrders = halfOrMore(o.boxesIn(h.line, h.end), isOrder) && !explains(h.title)
		h.hasTableOfSteps = o.opensWithTableOfSteps(h)
	}
	o.markPriorities()
	o.liftToDos()
	o.markAsides()
	return o
}

// liftToDos takes a plan's closing list of to-dos out of the last section. Cursor appends the list for the whole plan
// under "### To-dos", whatever heading comes before it.
func (o *outline) liftToDos() {
	at := slices.IndexFunc(o.headings, func(h *heading) bool { return h.title == "To-dos" })
	if at < 0 || at != len(o.headings)-1 {
		return
	}
	list := o.headings[at]
	coversPlan := func(h *heading) bool { return h == nil || h == o.title || o.headsWork(h) && !o.countsSteps(h) }
	for ; !coversPlan(list.parent); list.parent = list.parent.parent {
		list.parent.sectionEnd = list.line
		list.level = list.parent.level
	}
}

func isBox(line markdown.Line) bool {
	_, ok := line.Checkbox()
	return ok
}

func isItem(line markdown.Line) bool {
	_, ok := line.Item()
	return ok && !line.Literal && !line.Rule()
}

func (o *outline) addHeading(previous, h *heading) *heading {
	h.parent, h.end, h.sectionEnd = previous, len(o.Lines), len(o.Lines)
	if previous != nil {
		previous.end = h.line
	}
	for h.parent != nil && h.parent.level >= h.level {
		h.parent.sectionEnd = h.line
		h.parent = h.parent.parent
	}
	o.headings = append(o.headings, h)
	return h
}

// ownText gives the lines [from, to) between a heading and the next, or above the first if h is nil.
func (o *outline) ownText(h *heading) (from, to int) {
	switch {
	case h != nil:
		return h.line + 1, h.end
	case len(o.headings) > 0:
		return 0, o.headings[0].line
	}
	return 0, len(o.Lines)
}

// headingsBelow gives the headings in the section of h, or all if h is nil.
func (o *outline) headingsBelow(h *heading) series {
	if h == nil {
		return o.headings
	}
	from, _ := series(o.headings).find(h)
	to, _ := series(o.headings).find(&heading{line: h.sectionEnd})
	return o.headings[from+1 : to]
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
	_, textEnd := o.ownText(b.under)
	limit = min(limit, textEnd)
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
	return !isBox(line) && !hasUnknownMark(line) && !line.Rule() && (isItem(line) || !o.Lines[at-1].Blank())
}

// sectionEntry makes an entry of a heading and the lines below it, up to end.
func (o *outline) sectionEntry(h *heading, end int) *entry {
	e := &entry{title: h.title, line: h.line, end: end, heading: h, under: h.parent, boxes: o.boxesIn(h.line, end)}
	e.boxes = slices.DeleteFunc(slices.Clone(e.boxes), func(b box) bool { return b.aside == later && h.aside != later })
	isOpen := func(b box) bool { return !b.Done() && !describesBoxes(b) }
	e.done = slices.ContainsFunc(e.boxes, box.Done) && !slices.ContainsFunc(e.boxes, isOpen)
	return e
}

// describesBoxes marks a step that explains the notation, which ralphex never counts as work left.
func describesBoxes(b box) bool { return withoutBox(b.Text) != b.Text }

func (o *outline) problem(severity plan.Severity, line int, message string) plan.Problem {
	return plan.Problem{Severity: severity, File: o.path, Line: line + 1, Message: message}
}
