package spec

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pawl/internal/event"
	"pawl/internal/source/markdown"
)

// table is the lines [start, end): a header, a delimiter and rows.
type table struct {
	start, end int
	columns    []event.SpecKey
	rows       []row
	byKey      map[event.SpecKey]row
}

type row struct {
	key   event.SpecKey
	cells []string
	line  int
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// statusTable finds the first table of the section, above any subheading.
func statusTable(doc *markdown.Document) (table, bool) {
	section := findSection(doc, status)
	for i := section.start; i+1 < section.end && doc.Lines[i].Level == 0; i++ {
		if isRow(doc.Lines[i]) && isDelimiter(doc.Lines[i+1]) {
			return readTable(doc, i, section.end), true
		}
	}
	return table{}, false
}

func isRow(line markdown.Line) bool {
	_, isItem := line.Item()
	return !isItem && !line.Literal && line.Level == 0 && strings.Contains(line.Text, "|")
}

// isDelimiter reports whether a line is the row of dashes below a table's header.
func isDelimiter(line markdown.Line) bool {
	return isRow(line) && strings.Trim(line.Text, "|: \t-") == "" && strings.Contains(line.Text, "-")
}

func readTable(doc *markdown.Document, start, limit int) table {
	t := table{start: start, end: start + 2, byKey: map[event.SpecKey]row{}}
	columns, keys := keyCounter{}, keyCounter{}
	for _, name := range cellTexts(doc.Lines[start].Text) {
		t.columns = append(t.columns, columns.next(name))
	}
	for ; t.end < limit && isRow(doc.Lines[t.end]); t.end++ {
		cells := cellTexts(doc.Lines[t.end].Text)
		r := row{keys.next(cells[0]), cells, t.end}
		t.rows = append(t.rows, r)
		t.byKey[r.key] = r
	}
	return t
}

// splitRow gives at least one cell, with its padding, and the outer pipes.
func splitRow(text string) (left string, cells []string, right string) {
	from := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '|':
			cells = append(cells, text[from:i])
			from = i + 1
		}
	}
	cells = append(cells, text[from:])
	if len(cells) > 1 && strings.TrimSpace(cells[0]) == "" {
		left, cells = cells[0]+"|", cells[1:]
	}
	if last := len(cells) - 1; last > 0 && strings.TrimSpace(cells[last]) == "" {
		right, cells = "|"+cells[last], cells[:last]
	}
	return left, cells, right
}

func cellTexts(text string) []string {
	_, cells, _ := splitRow(text)
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// takeRows gives the changes to the status table, and puts the old table back in edited.
func takeRows(old, edited *markdown.Document) []event.StatusRow {
	was, hadTable := statusTable(old)
	now, hasTable := statusTable(edited)
	if !hadTable || !hasTable || !comparableSections(old, edited, status) || !slices.Equal(was.columns, now.columns) {
		return nil
	}
	changes, ok := diffRows(was, now)
	if !ok {
		return nil
	}
	_, end := cutLineEnd(edited.Lines[now.end-1].Raw)
	for i := now.start; i < now.end; i++ {
		edited.Lines[i].Raw = ""
	}
	text, _ := cutLineEnd(string((&markdown.Document{Lines: old.Lines[was.start:was.end]}).Bytes()))
	edited.Lines[now.start].Raw = text + end
	return changes
}

// diffRows is not ok when text changed beyond the last column, which an edit
// could not carry.
func diffRows(was, now table) (changes []event.StatusRow, ok bool) {
	for _, r := range was.rows {
		if _, kept := now.byKey[r.key]; !kept {
			changes = append(changes, event.StatusRow{Row: r.key, Change: event.RowRemoved})
		}
	}
	for _, r := range now.rows {
		previous, known := was.byKey[r.key]
		change := event.StatusRow{Row: r.key, Change: event.RowChanged}
		if !known {
			change.Change = event.RowAdded
		}
		for i := 1; i < max(len(r.cells), len(previous.cells)); i++ {
			if r.cell(i) == previous.cell(i) {
				continue
			}
			if i >= len(now.columns) {
				return nil, false
			}
			change.Cells = append(change.Cells, event.StatusCell{Column: now.columns[i], Text: r.cell(i)})
		}
		if !known || len(change.Cells) > 0 {
			changes = append(changes, change)
		}
	}
	return changes, true
}

func applyRows(doc *markdown.Document, changes []event.StatusRow) {
	t, ok := statusTable(doc)
	if !ok {
		return
	}
	var added []string
	for _, change := range changes {
		switch r, exists := t.byKey[change.Row]; {
		case exists && change.Change == event.RowRemoved:
			doc.Lines[r.line].Raw = ""
		case exists:
			text, end := cutLineEnd(doc.Lines[r.line].Raw)
			doc.Lines[r.line].Raw = t.withCells(text, change.Cells) + end
		case change.Change == event.RowAdded:
			empty := "| " + change.Row.Text + " |" + strings.Repeat(" |", len(t.columns)-1)
			added = append(added, t.withCells(empty, change.Cells))
		}
	}
	if len(added) > 0 {
		doc.AddLines(t.end-1, added)
	}
}

// withCells keeps the width of a padded cell where the new text fits it.
func (t table) withCells(text string, changes []event.StatusCell) string {
	left, cells, right := splitRow(text)
	for _, change := range changes {
		column := slices.Index(t.columns, change.Column)
		if column < 1 {
			continue
		}
		for len(cells) <= column {
			cells = append(cells, " ")
		}
		if strings.TrimSpace(cells[column]) != change.Text {
			padding := utf8.RuneCountInString(cells[column]) - utf8.RuneCountInString(change.Text) - 1
			if !strings.HasSuffix(cells[column], "  ") {
				padding = 1
			}
			cells[column] = " " + change.Text + strings.Repeat(" ", max(padding, 1))
		}
	}
	return left + strings.Join(cells, "|") + right
}
