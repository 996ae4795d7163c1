// Package spec holds a spec maintainer to the sections that it may change, and
// merges the edits of parallel tasks. It does no I/O.
package spec

import (
	"slices"
	"strings"

	"pawl/internal/event"
	"pawl/internal/source/markdown"
)

type sectionName string

const (
	status        sectionName = "status"
	completion    sectionName = "completion"
	changelog     sectionName = "changelog"
	openQuestions sectionName = "open questions"
)

// HasUpkeepSections reports whether a spec has a section that a spec maintainer
// may change.
func HasUpkeepSections(content []byte) bool {
	doc := markdown.Parse(content)
	names := []sectionName{status, completion, changelog, openQuestions}
	return slices.ContainsFunc(names, func(name sectionName) bool {
		return findSection(doc, name).count > 0
	})
}

// Split divides a maintainer's change into the edits that it may make and the rest.
// The rest is the old spec with only the other edits made, or nil if there are none. Changes
// to nothing but line ends, blank lines or the status table's layout are dropped.
func Split(before, after []byte) (allowed event.SpecEdit, rest []byte) {
	old, edited := markdown.Parse(before), markdown.Parse(after)
	// Each of these also undoes, in edited's Raw lines, the change that it returns.
	allowed = event.SpecEdit{
		Status:        takeRows(old, edited),
		Completion:    takeMarks(old, edited),
		Changelog:     takeAppended(old, edited, changelog),
		OpenQuestions: takeAppended(old, edited, openQuestions),
	}
	keepLineEnds(old, edited)
	rest = edited.Bytes()
	if slices.Equal(visible(old.Lines), visible(markdown.Parse(rest).Lines)) {
		return allowed, nil
	}
	return allowed, rest
}

// Apply makes an edit to a spec that may have changed since. The later edit of
// a cell or mark wins; an edit to a section, row or item that is gone is dropped.
func Apply(current []byte, edit event.SpecEdit) []byte {
	doc := markdown.Parse(current)
	applyMarks(doc, edit.Completion)
	applyRows(doc, edit.Status)
	content := applyAppended(doc.Bytes(), changelog, edit.Changelog)
	return applyAppended(content, openQuestions, edit.OpenQuestions)
}

// section is the lines [start, end) below the first of count headings with one
// name. Only that one is open to the maintainer.
type section struct{ start, end, count int }

func findSection(doc *markdown.Document, name sectionName) section {
	var found section
	for i, line := range doc.Lines {
		if line.Level == 0 || line.Level > 2 || line.Nested {
			continue
		}
		if found.count > 0 {
			found.end = min(found.end, i)
		}
		if line.Level != 2 || !strings.EqualFold(line.Title, string(name)) {
			continue
		}
		found.count++
		if found.count == 1 {
			found.start, found.end = i+1, len(doc.Lines)
			if !strings.Contains(line.Text, "#") {
				found.start++ // the underline
			}
		}
	}
	return found
}

// comparableSections is false when a section of this name was added or removed,
// since the first one may then be another.
func comparableSections(old, edited *markdown.Document, name sectionName) bool {
	count := findSection(old, name).count
	return count > 0 && count == findSection(edited, name).count
}

// visible gives the text of the lines that are not blank.
func visible(lines []markdown.Line) []string {
	var texts []string
	for _, line := range lines {
		if !line.Blank() {
			texts = append(texts, line.Text)
		}
	}
	return texts
}

// keepLineEnds gives edited the old line ends and byte-order mark, so that they are no part of a spec proposal.
func keepLineEnds(old, edited *markdown.Document) {
	edited.BOM = old.BOM
	if old.EOL == edited.EOL {
		return
	}
	for i := range edited.Lines {
		if text, end := cutLineEnd(edited.Lines[i].Raw); end != "" {
			edited.Lines[i].Raw = text + old.EOL
		}
	}
}

func cutLineEnd(raw string) (text, end string) {
	text = strings.TrimRight(raw, "\r\n")
	return text, raw[len(text):]
}

// keyCounter numbers equal texts in the order met.
type keyCounter map[string]int

func (c keyCounter) next(text string) event.SpecKey {
	c[text]++
	return event.SpecKey{Text: text, Nth: c[text] - 1}
}
