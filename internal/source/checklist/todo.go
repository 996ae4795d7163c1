package checklist

import (
	"path"
	"slices"
	"strings"
)

// This file reads to-do files that have no checkboxes. In these a list is work unless its heading says otherwise.

// toDoEntries gives nil for any other file.
func (o *outline) toDoEntries() []*entry {
	if !o.isNamedList() {
		return nil
	}
	if parts := o.partsOf(o.title); ordersChanges(parts) {
		return o.headingEntries(parts)
	}
	return o.listEntries(o.toDoItems())
}

// maxOpeningLines is how much text may stand above a list of things to do. Below more, the list is part of an essay.
const maxOpeningLines = 3

func (o *outline) toDoItems() (found items) {
	for _, h := range slices.Concat([]*heading{nil}, o.headings) {
		list, isBare := o.itemsUnder(h), false
		if len(list) == 0 && (h == nil || h == o.title || o.listsOpenWork(h)) {
			list, isBare = o.bareLines(h), true
		}
		from, _ := o.ownText(h)
		if len(list) == 0 || o.isRemark(list) || o.textLines(from, list[0].line) > maxOpeningLines {
			continue
		}
		isPlain := h == nil || h == o.title || h.isWithin(o.promisesWork) || headingSaysDone(h.title)
		if isBare || !isPlain && !list.areOrders() {
			o.verdict = guessed
		}
		found = append(found, list...)
	}
	return found
}

// bareLines makes an item of each line under a heading, unless they are sentences or only lead to other headings.
func (o *outline) bareLines(h *heading) (found items) {
	const maxBytes = 160
	from, to := o.ownText(h)
	if to < len(o.Lines) && (h == nil || h == o.title) {
		return nil
	}
	for i := from; i < to; i++ {
		line := o.Lines[i]
		if line.Blank() || line.Rule() || line.Literal || line.Indent() > 0 || line.Text[0] == '#' {
			continue
		}
		text := withoutItemMark(line.Text)
		if len(text) > maxBytes || strings.TrimRight(text, ".,:;。|*_") != text || isBox(line) || strings.HasPrefix(text, "[") {
			return nil
		}
		found = found.add(item{text: line.Text, line: i, end: to, done: itemSaysDone(line.Text), under: h})
	}
	return found
}

// isNamedList reports whether the file's title or name calls it a list of work, unless the title calls it something else.
func (o *outline) isNamedList() bool {
	title, name := "", path.Base(o.path)
	if o.title != nil {
		title = o.title.title
	}
	isNamed := o.isToDoList() || listNames.isSubjectOf(strings.TrimSuffix(name, path.Ext(name)))
	return listNames.isSubjectOf(title) || isNamed && !explains(title)
}

// isRemark reports whether a list in a to-do file is no work, by the nearest heading that says what it is for. Tests are
// work there.
func (o *outline) isRemark(list items) bool {
	for h := list[0].under; h != nil && h != o.title; h = h.parent {
		switch {
		case h.aside != "":
			return true
		case o.promiseOf(h) >= openWork, headingSaysDone(h.title), trialWords.isSubjectOf(h.title):
			return false
		case explains(h.title):
			return !list.areOrders() || isAboutAny(h.title, essayWords, flowWords, pastWords)
		}
	}
	return false
}

// textLines counts the lines in [from, to) that are neither empty nor code.
func (o *outline) textLines(from, to int) (n int) {
	for _, line := range o.Lines[from:to] {
		if !line.Blank() && !line.Literal && !line.Rule() && !isRow(line) {
			n++
		}
	}
	return n
}
