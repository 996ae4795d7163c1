package checklist

import (
	"slices"
	"strings"
	"unicode"

	"pawl/internal/source/markdown"
)

// This file reads a table as a numbered list: a row with a number in its first cell is an item.

func isRow(line markdown.Line) bool { return !line.Literal && strings.HasPrefix(line.Text, "|") }

// cellsOf leaves out the mark that pawl puts on a finished row.
func cellsOf(row markdown.Line) []string {
	return strings.Split(strings.Trim(withoutItemMark(row.Text), "|"), "|")
}

func rowNumber(cells []string) string { return strings.Trim(cells[0], decoration+"#.") }

// table is what a header says of the rows below it.
type table struct {
	// word is the one that the rows count with, such as "phase", or empty.
	word string
	// text is the column that says what to do, and status the one that tells the progress, or 0. The first has the number.
	text, status int
}

// tablesByRow takes the first of several rows for their header.
func tablesByRow(lines []markdown.Line) map[int]table {
	tables := map[int]table{}
	for i, line := range lines {
		if !isRow(line) {
			continue
		}
		above, continues := tables[i-1]
		if continues {
			tables[i] = above
		} else {
			tables[i] = tableOf(line)
		}
	}
	return tables
}

func tableOf(header markdown.Line) table {
	cells := cellsOf(header)
	t := table{status: max(slices.IndexFunc(cells, statusWords.isSubjectOf), 0)}
	t.text = 1 + max(slices.IndexFunc(cells[1:], textWords.isSubjectOf), 0)
	if t.text == t.status {
		t.text++
	}
	for _, cell := range cells[:min(len(cells), 2)] {
		if word := strings.ToLower(strings.Trim(cell, decoration+"#")); t.word == "" && stepWords.has[word] {
			t.word = word
		}
	}
	return t
}

// item gives the item that a row is, if it is one.
func (t table) item(row markdown.Line) (it item, ok bool) {
	cells := cellsOf(row)
	label, rest := cutDotted(rowNumber(cells))
	if label == "" || rest != "" || t.text >= len(cells) || !strings.ContainsFunc(cells[t.text], unicode.IsLetter) {
		return item{}, false
	}
	it = item{text: strings.TrimSpace(cells[t.text]), number: leadingNumber(label)}
	it.done = hasItemMark(row.Text) || itemSaysDone(it.text)
	if 0 < t.status && t.status < len(cells) {
		state := strings.Trim(cells[t.status], decoration)
		it.done = it.done || itemSaysDone(state) || statesDone(state) || strings.EqualFold(state, "[x]")
	}
	return it, true
}

func (o *outline) opensWithTableOfSteps(h *heading) bool {
	for i := h.line + 1; i < h.end && !isItem(o.Lines[i]); i++ {
		if isRow(o.Lines[i]) {
			return o.tables[i].word != "" && len(o.itemsUnder(h).numbered()) > 1
		}
	}
	return false
}
