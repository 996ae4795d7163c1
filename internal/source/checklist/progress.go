package checklist

import (
	"slices"
	"strings"

	"pawl/internal/phrase"
	"pawl/internal/plan"
	"pawl/internal/source/markdown"
)

// followReports takes a task that has no sign of its own for done if a line elsewhere plainly says so: the status at
// the top of the plan, or its step's line in a summary.
func (o *outline) followReports(entries []*entry) {
	r := o.reading(entries)
	var ids []plan.TaskID
	first, signs := len(r.Lines), r.findSigns()
	isPlanDone := len(signs.plan) > 0 && r.statesPlanDone(signs.plan[0]) && !slices.ContainsFunc(entries, o.hasOwnSign)
	isStated := map[int]bool{}
	for step, line := range signs.steps {
		text := r.Lines[line].Text
		namesAnother := len(step.word) > 1 && strings.Count(strings.ToLower(text), step.word) > 1
		isStated[line] = statesDone(text) && !namesAnother && len(r.steps[step]) == 1
	}
	for _, e := range entries {
		if e.done || o.hasOwnSign(e) {
			continue
		}
		line, found := signs.summaryOf(e)
		if isPlanDone {
			line = signs.plan[0]
		} else if !found || !isStated[line] {
			continue
		}
		e.done, ids, first = true, append(ids, e.id), min(first, line)
	}
	if ids != nil {
		r.note(first, "because of this line, pawl takes %s for done; if that is wrong, change the line", phrase.List(ids, 3))
	}
}

// hasOwnSign reports whether a task tells its progress itself, so that nothing around it may overrule that.
func (o *outline) hasOwnSign(e *entry) bool {
	saysOpen := e.headingMark == openMark || e.heading != nil && openWords.isSubjectOf(e.heading.title)
	return len(e.boxes) > 0 || e.hasStatus || saysOpen || strings.ContainsAny(o.Lines[e.line].Text, openSigns)
}

// statesPlanDone reports whether a line lies above every heading but the title, and calls the whole plan finished.
func (o *outline) statesPlanDone(line int) bool {
	_, end := o.ownText(o.title)
	text := o.Lines[line].Text
	return line < end && statesDone(text) && !stepWords.isSubjectOf(statusOf(text))
}

// noteProgress warns of each open task that some line seems to call done, and of a tick that may be mere decoration.
func (r reading) noteProgress() {
	var suspects []*entry
	first, signs, openAbove := len(r.Lines), r.findSigns(), false
	for _, e := range r.entries {
		if e.done && openAbove && e.heading != nil && len(e.boxes) == 0 && strings.IndexAny(e.heading.title, ticks) == 0 {
			r.note(e.line, "%q is read as done because of its tick; to have it built, remove that", e.heading.title)
		}
		if line, found := r.signFor(e, signs); found && !e.done {
			suspects, first = append(suspects, e), min(first, line)
		}
		openAbove = openAbove || !e.done
	}
	if suspects == nil && !slices.ContainsFunc(r.entries, r.hasOwnSign) {
		if line, found := r.findMention(); found {
			first, suspects = line, openOf(r.entries)
		}
	}
	if len(suspects) > 0 {
		r.noteDoubt(first, "this line speaks of finished work, yet %s would be built; to mark a task as done, %s",
			phrase.List(idsOf(suspects), 3), r.howToMark(suspects[0]))
	}
}

// howToMark tells a person how to say that a task is done.
func (o *outline) howToMark(e *entry) string {
	switch {
	case len(e.boxes) > 0:
		return "tick its checkboxes"
	case e.headingMark == openMark:
		return "tick the checkbox in its heading"
	case isRow(o.Lines[e.line]):
		return "put ✅ after its number"
	case e.isItem:
		return "put ✅ at the end of its first line"
	case e.hasStatus:
		return "set its status to done"
	}
	return "put ✅ at the end of its heading"
}

func openOf(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.done })
}

func idsOf(entries []*entry) (ids []plan.TaskID) {
	for _, e := range entries {
		ids = append(ids, e.id)
	}
	return ids
}

// partsSayDone reports whether a section is made of steps that are all done, or of items that all start with "[DONE]".
func (o *outline) partsSayDone(h *heading) bool {
	parts := o.partsOf(h)
	if slices.ContainsFunc(parts, (*heading).counts) {
		isOpen := func(part *heading) bool { return !o.headingEntry(part, part.sectionEnd, namer{}).done }
		return !slices.ContainsFunc(parts, isOpen)
	}
	return o.everyItem(h, func(line markdown.Line) bool { return meansDone(bracketed(line)) })
}
