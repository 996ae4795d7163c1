package checklist

import "slices"

// This file finds the tasks of a plan that has neither checkboxes nor headings that count.

// promise is how plainly a heading says that work follows.
type promise int

const (
	noWork promise = iota
	// someWork is promised by a heading such as "Approach" or "Next steps", whose list may be a mere account of the work.
	someWork
	// openWork is promised by one such as "What remains" or "High priority", of which a file may have several.
	openWork
	// theSteps are promised by one such as "Implementation steps".
	theSteps
)

// candidate is what may be the tasks of a file: either items or headings.
type candidate struct {
	// head is the heading that promises them.
	head     *heading
	promise  promise
	items    items
	headings series
}

func (c candidate) isEmpty() bool { return len(c.items)+len(c.headings) == 0 }

// span gives the lines [from, to) that the tasks lie in.
func (c candidate) span() (from, to int) {
	if len(c.headings) > 0 {
		return c.headings[0].line, c.headings[len(c.headings)-1].sectionEnd
	}
	return c.items[0].line, c.items[len(c.items)-1].end
}

// unboxedEntries gives the tasks of an outline that has its lead-ins among its headings.
func (o *outline) unboxedEntries() []*entry {
	var runs []outlineRun
	for _, s := range o.allSeries() {
		if s[0].isLeadIn {
			runs = append(runs, o.outlineRuns(s)...)
		}
	}
	if best, rivals := likeliestRun(runs); best.certainty >= certain {
		if best.isSchedule() {
			o.verdict = guessed
		}
		return o.outlineEntries(best, rivals)
	}
	o.setBoxesAside()
	o.noteListsForLater()
	if entries := o.toDoEntries(); entries != nil {
		return entries
	}
	best := likeliestCandidates(o.candidates())
	if len(best) == 0 {
		return nil
	}
	if len(best) > 1 {
		first, _ := best[0].span()
		second, _ := best[1].span()
		o.noteTwoWays(first, "its tasks may be this list, or the one on line %d", second+1)
		return nil
	}
	c := best[0]
	entries := append(o.listEntries(c.items), o.headingEntries(c.headings)...)
	if c.promise == someWork {
		o.verdict = guessed
		if c.headings == nil && !c.items.areOrders() && o.isMostlyProse(o.linesOf(entries)) {
			return nil
		}
	}
	return entries
}

// noteListsForLater names each list that is left out. One with checkboxes, or under a step, is named elsewhere.
func (o *outline) noteListsForLater() {
	for _, h := range o.headings {
		isOutermost := h.parent == nil || h.parent.aside == ""
		if h.aside == later && isOutermost && !h.isStep() && len(o.itemsUnder(h)) > 0 {
			o.leaveOut(h.line, h.title, later)
		}
	}
}

func (o *outline) promisesWork(h *heading) bool { return h != o.title && o.promiseOf(h) != noWork }

func (o *outline) promiseOf(h *heading) promise {
	isOtherList := func(h *heading) bool {
		return h != o.title && isAboutAny(h.title, flowWords, trialWords, remarkWords, pastWords, finishedWords)
	}
	switch {
	case h == o.title && o.isNamedPlan():
		return someWork
	case h == o.title, h.aside != "", h.isStep():
		return noWork
	case o.headsWork(h) && nextWords.isSubjectOf(h.title):
		return someWork
	case o.headsWork(h) && h.isLeadIn && !h.isWithin(isOtherList) && o.isTopic(h.parent):
		return someWork
	case stepListWords.isSubjectOf(h.title) && o.headsWork(h) && !h.isWithin(isOtherList):
		return theSteps
	case o.listsOpenWork(h):
		return openWork
	case o.headsWork(h) && !h.isWithin(isOtherList), h.hasTableOfSteps:
		return someWork
	case h.isLeadIn && h.parent != nil && !saysWhatFollows(h.title):
		return min(o.promiseOf(h.parent), someWork) // One such as "We will:" only passes on what its heading says.
	}
	return noWork
}

// isTopic reports whether a heading sets one subject among others, so that steps below it are only those of that subject.
func (o *outline) isTopic(h *heading) bool {
	return h != nil && h != o.title && h != o.headings[0] && !o.headsWork(h)
}

// candidates gives what each heading promises, unless one above it has already taken that in.
func (o *outline) candidates() (found []candidate) {
	var end [theSteps + 1]int
	for _, h := range o.headings {
		promised := o.promiseOf(h)
		if promised == noWork || h.line < slices.Max(end[promised:]) {
			continue
		}
		if c := o.candidateUnder(h, promised); !c.isEmpty() {
			found = append(found, c)
			_, end[promised] = c.span()
		}
	}
	return found
}

// candidateUnder chooses between the lists and the headings below a heading.
func (o *outline) candidateUnder(h *heading, promised promise) candidate {
	c := candidate{head: h, promise: promised}
	own := o.itemsUnder(h)
	parts := o.partsOf(h)
	var all items
	if h != o.title {
		all = o.itemsWithin(h)
	}
	takesBullets := o.listsOpenWork(h)
	if !takesBullets {
		all = all.numbered()
	}
	switch {
	case len(own.numbered()) > 1:
		c.items = o.countingOn(own.numbered())
	case ordersChanges(parts):
		c.headings = parts
	case (len(all) > 1 || takesBullets) && 2*all.lines() >= h.sectionEnd-h.line-len(parts)-maxOpeningLines:
		c.items = o.countingOn(all)
	case promised == theSteps && len(parts) > 1 && !slices.ContainsFunc(parts, o.hasListOfSteps):
		c.headings = parts
	case len(own) > 1 && (promised == theSteps || own.areOrders()):
		c.items, c.promise = own, someWork
	}
	return c
}

func (o *outline) hasListOfSteps(h *heading) bool {
	return o.promiseOf(h) == theSteps && len(o.itemsUnder(h).numbered()) > 1
}

// partsOf gives the real headings right below one, but for those that only explain.
func (o *outline) partsOf(h *heading) (parts series) {
	for _, part := range o.headingsBelow(h) {
		onlyExplains := part.aside != "" || !part.counts() && isAboutAny(part.title, essayWords, flowWords, remarkWords)
		if part.parent == h && !part.isLeadIn && !onlyExplains {
			parts = append(parts, part)
		}
	}
	return parts
}

// ordersChanges reports whether headings ask for changes, where others only sort them.
func ordersChanges(parts series) bool {
	return len(parts) > 1 && halfOrMore(parts, func(h *heading) bool { return asksForChange(h.title) })
}

// itemsWithin gives the items of a section, but for those under headings that only explain.
func (o *outline) itemsWithin(h *heading) items {
	found := o.itemsUnder(h)
	isNoWork := func(below *heading) bool { return below.line > h.line && (below.aside != "" || explains(below.title)) }
	for _, below := range o.headingsBelow(h) {
		if !below.isWithin(isNoWork) {
			found = append(found, o.itemsUnder(below)...)
		}
	}
	return found
}

// countingOn adds to a numbered list those under the next headings that go on with its numbers.
func (o *outline) countingOn(list items) items {
	if len(list) == 0 {
		return nil
	}
	at, _ := series(o.headings).find(list[len(list)-1].under)
	for _, h := range o.headings[at+1:] {
		next := o.itemsUnder(h).numbered()
		if h.aside != "" || !next.continues(list) {
			break
		}
		list = append(list, next...)
	}
	return list
}

// likeliestCandidates gives those that are promised most plainly. Lists of open work make one list together, and an
// order of work gives way to the work itself.
func likeliestCandidates(all []candidate) (best []candidate) {
	for _, c := range all {
		switch {
		case len(best) == 0, c.promise > best[0].promise:
			best = []candidate{c}
		case c.promise < best[0].promise:
		case c.promise == openWork && c.headings == nil && best[0].headings == nil:
			best[0].items = append(best[0].items, c.items...)
		default:
			best = append(best, c)
		}
	}
	isSchedule := func(c candidate) bool { return scheduleWords.isSubjectOf(c.head.title) }
	if work := slices.DeleteFunc(slices.Clone(best), isSchedule); len(work) > 0 {
		return work
	}
	return best
}
