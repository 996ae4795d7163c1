package checklist

import (
	"slices"
	"strconv"
	"strings"

	"pawl/internal/source/markdown"
)

// This file reads a table as a numbered list: a row with a number in its first cell is an item.

func isRow(line markdown.Line) bool { return !line.Literal && strings.HasPrefix(line.Text, "|") }

func cellsOf(row string) []string { return strings.Split(strings.Trim(row, "|"), "|") }

func (o *outline) isHeader(at int) bool {
	return isRow(o.Lines[at]) && (at == 0 || !isRow(o.Lines[at-1]))
}

// table is what a header says of the rows below it.
type table struct {
	// word is the one that the rows count with, such as "phase", or empty.
	word string
	// status is the column that tells the progress. The first never does.
	status int
}

func tableOf(header markdown.Line) table {
	cells := cellsOf(header.Text)
	t := table{status: max(slices.IndexFunc(cells, statusWords.isSubjectOf), 0)}
	for _, cell := range cells[:min(len(cells), 2)] {
		if word := strings.ToLower(strings.Trim(cell, decoration+"#")); t.word == "" && stepWords.has[word] {
			t.word = word
		}
	}
	return t
}

// step gives the step that a row names by its number alone.
func (t table) step(row markdown.Line) ordinal {
	return ordinal{word: t.word, number: strings.Trim(cellsOf(withoutItemMark(row.Text))[0], decoration+"#.")}
}

// item gives the item that a row is, if it is one. Its text is the first cell that is no number and no status.
func (t table) item(row markdown.Line) (it item, ok bool) {
	cells := cellsOf(withoutItemMark(row.Text))
	number, err := strconv.Atoi(t.step(row).number)
	it = item{number: max(number, 1), done: hasItemMark(row.Text)}
	if 0 < t.status && t.status < len(cells) {
		state := strings.Trim(cells[t.status], decoration)
		it.done = it.done || itemSaysDone(state) || statesDone(state) || strings.EqualFold(state, "[x]")
		cells = slices.Delete(cells, t.status, t.status+1)
	}
	if err != nil || len(cells) < 2 {
		return item{}, false
	}
	it.text = strings.TrimSpace(cells[1])
	it.done = it.done || itemSaysDone(it.text)
	return it, true
}

// hasTableOfSteps reports whether the list right under a heading is a table with a column such as "Phase" or "Task".
func (o *outline) hasTableOfSteps(h *heading) bool {
	for i := h.line + 1; i < h.end && !isItem(o.Lines[i]); i++ {
		if o.isHeader(i) {
			return tableOf(o.Lines[i]).word != "" && len(o.itemsUnder(h).numbered()) > 1
		}
	}
	return false
}
