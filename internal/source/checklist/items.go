package checklist

import (
	"slices"
	"strconv"
	"strings"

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
	under  *heading
}

type items []item

// itemsUnder gives the items right under a heading, or above the first if h is nil. Bullets that follow a numbered item
// are its details, even if they are not indented.
func (o *outline) itemsUnder(h *heading) (found items) {
	from, to := o.ownText(h)
	indent := -1
	for i := from; i < to; i++ {
		line := o.Lines[i]
		if !isItem(line) || indent >= 0 && line.Indent() > indent+1 {
			continue
		}
		indent = line.Indent()
		number := itemNumber(line)
		isDetail := number == 0 && len(found) > 0 && found[len(found)-1].number > 0
		if isDetail || isBox(line) {
			continue
		}
		if len(found) > 0 {
			found[len(found)-1].end = i
		}
		text, _ := line.Item()
		found = append(found, item{text: text, line: i, end: to, number: number, under: h})
	}
	return found
}

// itemNumber gives the number that an item starts with, or 0 for any other line. A list may count from 0, which reads as 1.
func itemNumber(line markdown.Line) int {
	text := strings.TrimSpace(line.Text)
	number, err := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, digits)))
	if err != nil || !isItem(line) {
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

func (list items) giveOrders() bool {
	return most(list, func(it item) bool { return givesOrder(it.text) })
}

// most reports whether at least half of the values match, and there are some.
func most[T any](values []T, matches func(T) bool) bool {
	count := 0
	for _, value := range values {
		if matches(value) {
			count++
		}
	}
	return count > 0 && 2*count >= len(values)
}

func (o *outline) itemEntries(list items) (entries []*entry) {
	names := namer{}
	isFinished := func(h *heading) bool { return h != o.title && headingSaysDone(h.title) }
	for _, it := range list {
		title := strings.TrimSpace(strings.NewReplacer("✅", "", "**", "").Replace(it.text))
		done := strings.HasSuffix(it.text, itemMark) || titleSaysDone(it.text) || it.under.isWithin(isFinished)
		entries = append(entries, &entry{
			id: names.name(title), title: title, line: it.line, end: it.end, under: it.under, done: done, isItem: true,
		})
	}
	return entries
}

func (o *outline) tickItem(e *entry) {
	line := &o.Lines[e.line]
	text := strings.TrimRight(line.Raw, lineEndSpace)
	line.Raw = text + itemMark + line.Raw[len(text):]
}

const lineEndSpace = " \t\r\n"

// withoutItemMark takes the mark off the first line of an item.
func withoutItemMark(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	first = strings.TrimRight(first, lineEndSpace)
	return strings.TrimSuffix(first, itemMark) + text[len(first):]
}
