package checklist

import (
	"strconv"
	"strings"

	"pawl/internal/source/markdown"
)

// This file reads a table as a numbered list: a row with a number in its first cell is an item.

func isRow(line markdown.Line) bool { return !line.Literal && strings.HasPrefix(line.Text, "|") }

// rowItem gives the item that a line of a table is, if it is one.
func rowItem(line markdown.Line) (it item, ok bool) {
	if !isRow(line) {
		return item{}, false
	}
	cells := strings.Split(strings.Trim(withoutItemMark(line.Text), "|"), "|")
	number, err := strconv.Atoi(strings.Trim(cells[0], decoration+"#."))
	if err != nil || number < 0 || len(cells) < 2 {
		return item{}, false
	}
	it = item{text: strings.TrimSpace(cells[1]), number: max(number, 1), done: hasItemMark(line.Text)}
	for _, cell := range cells[1:] {
		cell = strings.Trim(cell, decoration)
		isStatus := len(strings.Fields(cell)) == 1 || strings.IndexAny(cell, ticks) == 0
		it.done = it.done || isStatus && meansDone(cell)
	}
	return it, true
}
