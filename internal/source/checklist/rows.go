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

// statusColumn gives the column in which a table tells its progress, or -1.
func statusColumn(header markdown.Line) int {
	return slices.IndexFunc(cellsOf(header.Text), statusWords.isSubjectOf)
}

// rowItem gives the item that a row is, if it is one. Its text is the first cell that is no number and no status.
func rowItem(row markdown.Line, status int) (it item, ok bool) {
	cells := cellsOf(withoutItemMark(row.Text))
	number, err := strconv.Atoi(strings.Trim(cells[0], decoration+"#."))
	it = item{number: max(number, 1), done: hasItemMark(row.Text)}
	if 0 < status && status < len(cells) {
		state := strings.Trim(cells[status], decoration)
		it.done = it.done || itemSaysDone(state) || statesDone(state)
		cells = slices.Delete(cells, status, status+1)
	}
	if err != nil || len(cells) < 2 {
		return item{}, false
	}
	it.text = strings.TrimSpace(cells[1])
	it.done = it.done || itemSaysDone(it.text)
	return it, true
}
