package checklist

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pawl/internal/source/markdown"
)

// itemMark is put after an item that is done. A checkbox would make the file read as a list of that one.
const itemMark = " ✅"

// item is an outermost list item without a checkbox. It takes all text up to the next: the lines [line, end).
type item struct {
	text      string
	line, end int
	// number is 0 for a bullet.
	number int
	done   bool
	under  *heading
}

type items []item

// itemsUnder gives the items right under a heading, or above the first if h is nil.
func (o *outline) itemsUnder(h *heading) (found items) {
	from, to := o.ownText(h)
	indent := -1
	for i := from; i < to; i++ {
		line := o.Lines[i]
		it, ok := o.itemAt(i)
		if !ok || o.isMarkAt(i) || indent >= 0 && line.Indent() > indent+1 {
			continue
		}
		indent = line.Indent()
		if isBox(line) || len(found) > 0 && o.isDetail(i, found[len(found)-1]) {
			continue
		}
		it.line, it.end, it.under = i, to, h
		found = found.add(it)
	}
	return found
}

// isDetail reports whether an item that is not indented still belongs to the one above it. So does a bullet below a
// numbered item, and a row below an item that is none.
func (o *outline) isDetail(at int, above item) bool {
	if isRow(o.Lines[at]) {
		return above.number > 0 && !isRow(o.Lines[above.line])
	}
	return above.number > 0 && itemNumber(o.Lines[at]) == 0
}

// itemAt gives the item that a line starts, without its place.
func (o *outline) itemAt(at int) (it item, ok bool) {
	line := o.Lines[at]
	if isRow(line) {
		return o.tables[at].item(line)
	}
	text, _ := line.Item()
	return item{text: text, number: itemNumber(line), done: itemSaysDone(text)}, isItem(line) && !linksToHeading(text)
}

// linksToHeading reports whether an item is one of a table of contents. A link to an issue has a number in its place.
func linksToHeading(text string) bool {
	_, anchor, _ := strings.Cut(text, "](#")
	isWord := !strings.Contains(anchor, " ") && strings.ContainsFunc(anchor, unicode.IsLetter)
	return strings.HasPrefix(text, "[") && strings.HasSuffix(anchor, ")") && isWord
}

// add ends the last item where the new one starts.
func (list items) add(it item) items {
	if len(list) > 0 {
		list[len(list)-1].end = it.line
	}
	return append(list, it)
}

// itemNumber gives the number that an item starts with, or 0 for any other line.
func itemNumber(line markdown.Line) int {
	if !isItem(line) {
		return 0
	}
	return leadingNumber(strings.TrimSpace(line.Text))
}

// leadingNumber gives 0 if there is none. A list may count from 0, which reads as 1.
func leadingNumber(text string) int {
	number, err := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, digits)))
	if err != nil {
		return 0
	}
	return max(number, 1)
}

func (list items) numbered() items {
	return slices.DeleteFunc(slices.Clone(list), func(it item) bool { return it.number == 0 })
}

// continues reports whether a list goes on counting where another left off.
func (list items) continues(other items) bool {
	return len(list) > 0 && len(other) > 0 && list[0].number > 1 && list[0].number == other[len(other)-1].number+1
}

func (list items) lines() (n int) {
	for _, it := range list {
		n += it.end - it.line
	}
	return n
}

func (list items) areOrders() bool {
	return halfOrMore(list, func(it item) bool { return givesOrder(it.text) })
}

// halfOrMore is false for no values.
func halfOrMore[T any](values []T, matches func(T) bool) bool {
	count := 0
	for _, value := range values {
		if matches(value) {
			count++
		}
	}
	return count > 0 && 2*count >= len(values)
}

var withoutTicksOrBold = strings.NewReplacer("✅", "", "**", "").Replace

// listEntries makes a task of each item, or of its heading if the items only describe that.
func (o *outline) listEntries(list items) (entries []*entry) {
	names, described := namer{}, o.describedBy(list)
	isFinished, end := false, 0
	for i, it := range list {
		if i == 0 || it.under != list[i-1].under {
			isFinished = o.listsFinishedWork(it.under)
		}
		switch {
		case it.line < end:
		case described[it.under]:
			o.verdict, end = guessed, it.under.sectionEnd
			entries = append(entries, o.headingEntry(it.under, end, names))
		default:
			title := strings.TrimSpace(withoutTicksOrBold(it.text))
			done := it.done || isFinished
			entries = append(entries, &entry{
				id: names.name(title), title: title, line: it.line, end: it.end, under: it.under, done: done, isItem: true,
			})
		}
	}
	return entries
}

// listsFinishedWork goes by a heading, or by those above it if it only names a topic.
func (o *outline) listsFinishedWork(h *heading) bool {
	for ; h != nil && h != o.title; h = h.parent {
		if headingSaysDone(h.title) {
			return true
		}
		if h.isLeadIn || o.promisesWork(h) {
			break
		}
	}
	return false
}

func (o *outline) tickItem(e *entry) {
	line := &o.Lines[e.line]
	end := itemTextEnd(line.Raw)
	line.Raw = line.Raw[:end] + itemMark + line.Raw[end:]
}

// itemTextEnd gives the place of the mark: the end of an item's first line, or of a row's number.
func itemTextEnd(text string) int {
	const space = " \t\r"
	first, _, _ := strings.Cut(text, "\n")
	if before, cells, found := strings.Cut(first, "|"); found && before == "" {
		number, _, _ := strings.Cut(cells, "|")
		first = "|" + number
	}
	return len(strings.TrimRight(first, space))
}

func hasItemMark(text string) bool { return strings.HasSuffix(text[:itemTextEnd(text)], itemMark) }

func withoutItemMark(text string) string {
	end := itemTextEnd(text)
	return strings.TrimSuffix(text[:end], itemMark) + text[end:]
}
