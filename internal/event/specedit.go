package event

// SpecEdit is what a spec maintainer changed within its allowed sections. It
// names rows and items rather than positions, so it fits a spec that other
// tasks have changed since.
type SpecEdit struct {
	Status     []StatusRow      `json:"status,omitempty"`
	Completion []CompletionMark `json:"completion,omitempty"`
	// Changelog and OpenQuestions are text to append, with "\n" between lines.
	Changelog     string `json:"changelog,omitempty"`
	OpenQuestions string `json:"open_questions,omitempty"`
}

// IsZero reports whether the edit changes nothing.
func (e SpecEdit) IsZero() bool {
	return len(e.Status) == 0 && len(e.Completion) == 0 && e.Changelog == "" && e.OpenQuestions == ""
}

// SpecKey names a row, column or item by its text. Nth counts the earlier ones
// with the same text.
type SpecKey struct {
	Text string `json:"text"`
	Nth  int    `json:"nth,omitempty"`
}

// RowChange says what happened to a row of the status table.
type RowChange string

// The changes to a row.
const (
	RowAdded   RowChange = "added"
	RowChanged RowChange = "changed"
	RowRemoved RowChange = "removed"
)

// StatusRow is a change to the row whose first cell is Row.
type StatusRow struct {
	Row    SpecKey      `json:"row"`
	Change RowChange    `json:"change"`
	Cells  []StatusCell `json:"cells,omitempty"`
}

// StatusCell is the new text of one cell.
type StatusCell struct {
	Column SpecKey `json:"column"`
	Text   string  `json:"text"`
}

// CompletionMark is what now stands between an item's brackets.
type CompletionMark struct {
	Item SpecKey `json:"item"`
	Mark string  `json:"mark"`
}
