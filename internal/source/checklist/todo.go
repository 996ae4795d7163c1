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
	return o.itemEntries(o.toDoItems())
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
		if len(list) == 0 || o.isExplanation(h) || o.textLines(from, list[0].line) > maxOpeningLines {
			continue
		}
		isPlain := h == nil || h == o.title || h.isWithin(o.promisesWork) || headingSaysDone(h.title)
		if isBare || !isPlain && !list.giveOrders() {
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

// isNamedList goes by the file's title, if that says what the file is, and else by its name.
func (o *outline) isNamedList() bool {
	if o.title != nil && (listNames.isSubjectOf(o.title.title) || explains(o.title.title)) {
		return listNames.isSubjectOf(o.title.title)
	}
	name := path.Base(o.path)
	return listNames.isSubjectOf(strings.TrimSuffix(name, path.Ext(name)))
}

// isExplanation reports whether the nearest heading that says what its text is for calls it anything but a list of work.
func (o *outline) isExplanation(h *heading) bool {
	for ; h != nil && h != o.title; h = h.parent {
		switch {
		case h.aside != "":
			return true
		case o.promiseOf(h) >= openWork, headingSaysDone(h.title):
			return false
		case explains(h.title):
			return true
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
