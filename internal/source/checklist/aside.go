package checklist

import (
	"slices"
	"strings"

	"pawl/internal/source/planfile"
)

// markAsides finds the headings and checkboxes that are criteria or ideas for later.
func (o *outline) markAsides() {
	for _, h := range o.headings {
		if h.parent != nil && h.parent.aside != "" {
			h.aside, h.asideTitle = h.parent.aside, h.parent.asideTitle
		} else if taskID, _, _ := cutMarked(cutTaskHeading, h.title); taskID == "" && h != o.title {
			h.aside, h.asideTitle = asideOf(h.title, h.ordinal), h.title
			if h.aside == criteria && h.number != "" && (!o.isBoxed(h) || namesOtherWork(h.title)) {
				h.aside = "" // Among numbered changes, "4. Validation" is one more.
			}
			if h.word == "checkpoint" && o.countsSteps(h.parent) && o.hasBoxes(h.parent.line, h.parent.end) {
				h.aside = criteria // Only after a step's own checkboxes: elsewhere, checkpoints may be the work.
			}
		}
	}
	if slices.ContainsFunc(o.headings, isStorysTasks) {
		for _, h := range o.headings {
			if h.aside == "" && h != o.title && !h.isWithin(isStorysTasks) {
				h.aside, h.asideTitle = remarks, h.title
			}
		}
	}
	o.markAsideBoxes()
}

// namesOtherWork reports whether a title joins its criteria to something else, as "Research & Validation" does.
func namesOtherWork(title string) bool {
	isOther := func(part string) bool { return !criteriaWords.isSubjectOf(part) && !explains(part) }
	return slices.ContainsFunc(strings.Split(title, " & "), isOther)
}

func (o *outline) markAsideBoxes() {
	label, labelled, next := "", aside(""), 0
	for i, line := range o.Lines {
		if next == len(o.boxes) {
			break
		}
		if b := &o.boxes[next]; b.line == i {
			b.aside, b.asideTitle = labelled, label
			if b.under != nil && b.under.aside != "" {
				b.aside, b.asideTitle = b.under.aside, b.under.asideTitle
			}
			next++
		} else if _, isItem := line.Item(); !isItem && !line.Blank() && !line.Literal && line.Indent() == 0 {
			// A line such as "**Done when:**" stands for a heading, until the next paragraph.
			label, labelled = strings.Trim(line.Text, decoration+":："), ""
			if strings.HasSuffix(line.Text, "**") || strings.HasSuffix(line.Text, ":") {
				labelled = asideOf(label, ordinalOf(label))
			}
		}
	}
}

// setBoxesAside is for a file whose tasks are not its checkboxes.
func (o *outline) setBoxesAside() {
	for i := range o.boxes {
		o.boxes[i].setAside(remarks)
	}
}

// withoutAsides drops the tasks with ids that are for later, and the criteria that are numbered as a list of their own.
func (o *outline) withoutAsides(entries []*entry) []*entry {
	return slices.DeleteFunc(entries, func(e *entry) bool {
		if e.under == nil || e.under.aside == "" {
			return false
		}
		if e.under.aside == remarks {
			return true
		}
		isCount := strings.Trim(string(e.id), digits) == "" && o.Lines[e.line].Level == 0
		if e.under.aside == criteria && (!isCount || o.folderHint() != "") {
			return false
		}
		if len(e.boxes) == 0 && !e.done {
			o.leaveOut(e.line, e.title, e.under.aside)
		}
		return true
	})
}

func (o *outline) leaveOut(line int, title string, why aside) {
	o.note(line, "%q is left out: it is %s; to have it built, give it another heading", title, why)
}

// isStorysTasks reports whether a heading is the one under which a BMAD story has all of its tasks.
func isStorysTasks(h *heading) bool { return planfile.Fold(bareTitle(h.title)) == "tasks/subtasks" }

func (h *heading) isWithin(matches func(*heading) bool) bool {
	return h != nil && (matches(h) || h.parent.isWithin(matches))
}

// keepToList sets aside the checkboxes outside the one section that lists the work, in a document that has such a
// section among others that explain.
func (o *outline) keepToList() {
	var lists []*heading
	explains := false
	for _, h := range o.headings {
		explains = explains || h != o.title && essayWords.isSubjectOf(h.title) && !strings.Contains(h.title, "Notes")
		if h != o.title && o.isBoxed(h) && listWords.isSubjectOf(h.title) {
			lists = append(lists, h)
		}
	}
	if len(lists) != 1 || !explains {
		return
	}
	isWork := func(h *heading) bool {
		return h == lists[0] || o.headsWork(h) || priorityWords.isSubjectOf(h.title) || finishedWords.isSubjectOf(h.title)
	}
	for i := range o.boxes {
		if b := &o.boxes[i]; b.under != o.title && !b.under.isWithin(isWork) {
			b.setAside(remarks)
		}
	}
}
