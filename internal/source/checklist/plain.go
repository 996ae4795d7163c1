package checklist

import (
	"slices"
	"strings"

	"pawl/internal/source/markdown"
)

// plainEntries reads a plan in no tool's format. Headings that count are tasks. Under any other heading, which only
// sorts, each outermost checkbox is one.
func (o *outline) plainEntries() []*entry {
	var counted series
	var runs []outlineRun
	all := o.allSeries()
	o.linkSummary(all)
	for _, s := range all {
		tasks := o.boxedTasks(s)
		counted = append(counted, tasks...)
		if len(tasks) == 0 {
			runs = append(runs, o.outlineRuns(s)...)
		}
	}
	for _, run := range runs[:min(len(runs), maxRivals)] {
		if run.goesOnFrom(counted) {
			counted = append(counted, run.series...)
		}
	}
	counted = append(counted, o.headingsWithABox()...)
	slices.SortFunc(counted, func(a, b *heading) int { return a.line - b.line })
	runs = slices.DeleteFunc(runs, func(run outlineRun) bool { return counted.holds(run.series[0]) })
	best, rivals := likeliestRun(runs)
	if best.series != nil && o.prefers(best, counted) {
		return o.outlineEntries(best, rivals)
	}
	if len(counted) == 0 {
		counted = o.headingsWithCriteria()
	}
	if len(counted) == 0 {
		counted = o.headingsThatOrder()
	}
	if len(counted) == 0 {
		o.keepToList()
	}
	entries := o.boxedEntries(counted)
	if len(entries) > 0 && !o.onlyTryTheResult(entries) {
		return entries
	}
	return nil
}

// onlyTryTheResult reports whether checkboxes are just the list of things to try at the end of a long document.
func (o *outline) onlyTryTheResult(entries []*entry) bool {
	isTrial := func(h *heading) bool { return h != o.title && trialWords.isSubjectOf(h.title) && !o.headsWork(h) }
	isWork := func(e *entry) bool { return e.heading != nil || !e.under.isWithin(isTrial) }
	return !slices.ContainsFunc(entries, isWork) && o.isMostlyProse(o.linesOf(entries))
}

// prefers reports whether headings without checkboxes are the work, rather than the file's checkboxes.
func (o *outline) prefers(run outlineRun, counted series) bool {
	if slices.ContainsFunc(counted, func(h *heading) bool { return h.word != "" }) {
		return false
	}
	listed := 0
	for _, b := range o.boxes {
		if b.isMark() || b.aside != "" {
			continue
		}
		if run.certainty < certain || b.under == nil || b.under == o.title || o.headsWork(b.under) {
			return false
		}
		listed++
	}
	return listed <= run.lines()/2
}

// outlineEntries makes tasks of headings without checkboxes, unless others are as likely to be the work.
func (o *outline) outlineEntries(run outlineRun, rivals []outlineRun) []*entry {
	first := run.series[0]
	if len(rivals) > 0 && rivals[0].certainty == run.certainty && !run.dwarfs(rivals[0]) {
		other := rivals[0].series[0]
		o.noteTwoWays(first.line, "its tasks may start at %q, or at %q on line %d", first.title, other.title, other.line+1)
		return nil
	}
	if run.certainty < certain && (first.countsChapters() || !o.isNamedPlan() || 2*run.lines() < len(o.Lines)) {
		o.verdict = guessed
	}
	o.setBoxesAside()
	return o.headingEntries(run.series)
}

func (o *outline) headingEntries(headings series) (entries []*entry) {
	names := namer{}
	for _, h := range headings {
		entries = append(entries, o.headingEntry(h, h.sectionEnd, names))
	}
	return entries
}

// headingsWithABox gives the headings that are checkboxes themselves, as "### [ ] Export" is, but do not count.
func (o *outline) headingsWithABox() series {
	return slices.DeleteFunc(slices.Clone(o.headings), func(h *heading) bool {
		return h == o.title || h.aside != "" || h.counts() || !isBox(markdown.Line{Text: "- " + h.title})
	})
}

// headingsWithCriteria gives the headings whose checkboxes all say when they are done, if there are several.
func (o *outline) headingsWithCriteria() (found series) {
	isWork := func(b box) bool { return b.aside != criteria }
	tried := map[*heading]bool{nil: true, o.title: true}
	for _, b := range o.boxes {
		h := b.under
		for h != nil && h.aside != "" {
			h = h.parent
		}
		if tried[h] || isWork(b) {
			continue
		}
		tried[h] = true
		isNew := len(found) == 0 || h.line >= found[len(found)-1].sectionEnd
		if isNew && !slices.ContainsFunc(o.boxesIn(h.line, h.sectionEnd), isWork) {
			found = append(found, h)
		}
	}
	if len(found) < 2 || slices.ContainsFunc(found, func(h *heading) bool { return h.level != found[0].level }) {
		return nil
	}
	return found
}

// headingsThatOrder gives the headings such as "Add the export command", if several have most of the checkboxes.
func (o *outline) headingsThatOrder() (found series) {
	held := 0
	for _, h := range o.headings {
		isPeer := len(found) == 0 || h.level == found[0].level
		if asksForChange(h.title) && isPeer && h != o.title && h.aside == "" && o.isBoxed(h) {
			found, held = append(found, h), held+len(o.boxesIn(h.line, h.sectionEnd))
		}
	}
	if len(found) < 2 || 2*held <= len(o.boxes) {
		return nil
	}
	return found
}

// boxedEntries makes a task of each innermost heading of counted, and then of the checkboxes that are work.
func (o *outline) boxedEntries(counted series) (entries []*entry) {
	around := o.surroundingsOf(counted)
	counted = slices.DeleteFunc(counted, func(h *heading) bool { return around.isSplit[h] })
	boxes, names, end := o.boxes, namer{}, 0
	for len(counted)+len(boxes) > 0 {
		var e *entry
		if len(boxes) == 0 || len(counted) > 0 && counted[0].line < boxes[0].line {
			if h := counted[0]; h.line >= end {
				e = o.headingEntry(h, h.sectionEnd, names)
			}
			counted = counted[1:]
		} else {
			if boxes[0].line >= end {
				e = o.looseEntry(&boxes[0], around, names)
			}
			boxes = boxes[1:]
		}
		if e != nil {
			entries, end = append(entries, e), e.end
		}
	}
	return entries
}

// surroundings say how other headings lie to those that count.
type surroundings struct {
	// isSplit holds the headings that have a counted one with checkboxes below them, and isParent those right above one.
	isSplit, isParent map[*heading]bool
	// dominant is set if the counted headings have most of the file's checkboxes.
	dominant bool
}

func (o *outline) surroundingsOf(counted series) surroundings {
	around := surroundings{isSplit: map[*heading]bool{}, isParent: map[*heading]bool{}}
	for _, h := range counted {
		around.isParent[h.parent] = true
		for outer := h.parent; outer != nil && o.isBoxed(h); outer = outer.parent {
			around.isSplit[outer] = true
		}
	}
	lead := 0
	for _, b := range o.boxes {
		switch {
		case b.isMark():
		case counted.holds(b.under):
			lead++
		case b.aside == "":
			lead--
		}
	}
	around.dominant = len(counted) > 0 && lead >= 0
	return around
}

// looseEntry gives the task that starts at a checkbox outside the counted tasks, or nil if that is no work.
func (o *outline) looseEntry(b *box, around surroundings, names namer) *entry {
	h := b.under
	isRecord := func(h *heading) bool {
		saysSo := headingSaysDone(h.title) && !h.counts() || isAboutAny(h.title, remarkWords, scheduleWords)
		return saysSo && h != o.title && !around.isSplit[h] && !priorityWords.isSubjectOf(h.title)
	}
	switch {
	case b.aside != "", b.isMark() && b.Done():
		return nil
	case !around.dominant || h == nil || h == o.title || !h.isStep() && priorityWords.isSubjectOf(h.title):
	case !o.countsSteps(h) && !around.isSplit[h] && h.isWithin(o.saysOpen):
	case around.isSplit[h] && h.number != "":
		return o.headingEntry(h, h.end, names)
	case h.isWithin(isRecord):
		b.setAside(remarks)
		return nil
	case around.isParent[h.parent] && !around.isSplit[h]:
		return o.headingEntry(h, h.sectionEnd, names)
	case !around.isSplit[h] && !o.headsWork(h) && !finishedWords.isSubjectOf(h.title) && !o.isToDoList() && !h.listsOrders:
		b.setAside(remarks)
		return nil
	}
	e := o.boxEntry(*b, len(o.Lines))
	if (e.title == "" || placeholders.isAllOf(e.title)) && len(e.boxes) == 1 {
		return nil
	}
	e.id = names.name(e.title)
	return e
}

// headingEntry makes a task of a heading and all that lies below it, up to end.
func (o *outline) headingEntry(h *heading, end int, names namer) *entry {
	e := o.sectionEntry(h, end)
	e.title = strings.TrimSpace(withoutBox(h.title))
	if h.isLeadIn {
		e.done = e.done || len(e.boxes) == 0 && hasItemMark(e.title)
		e.title = withoutItemMark(e.title)
	}
	if strings.Count(e.title, "**") == 2 && strings.HasPrefix(e.title, "**") {
		e.title = strings.ReplaceAll(e.title, "**", "")
	}
	if number, rest := cutNumber(e.title); number != "" {
		e.label(string(names.unique(number)), rest)
	} else {
		e.id = names.name(e.title)
	}
	for _, mark := range []string{openMark, "[x]", "[X]"} {
		if strings.Contains(h.title, mark) {
			e.headingMark = mark
		}
	}
	if len(e.boxes) == 0 {
		o.readStatus(e)
		e.done = e.done || titleSaysDone(h.title) || h.summary != nil && h.summary.Done()
		e.done = e.done || !o.hasOwnSign(e) && (o.listsFinishedWork(h.parent) || o.partsSayDone(h))
	}
	e.done = e.done && e.headingMark != openMark
	if h.summary != nil {
		e.boxes = append(e.boxes, *h.summary)
	}
	e.isItem = h.isLeadIn && len(e.boxes) == 0 && e.status == 0
	return e
}
