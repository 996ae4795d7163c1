package spec

import (
	"pawl/internal/event"
	"pawl/internal/source/markdown"
)

type item struct {
	key  event.SpecKey
	mark string
	line *markdown.Line
}

// completionItems keys each item by all of its text, so that the tick of a
// reworded item does not count for the old wording.
func completionItems(doc *markdown.Document) (ordered []item, byKey map[event.SpecKey]item) {
	section, keys := findSection(doc, completion), keyCounter{}
	byKey = map[event.SpecKey]item{}
	for i := section.start; i < section.end; i++ {
		line := &doc.Lines[i]
		box, ok := line.Checkbox()
		if !ok || line.Literal {
			continue
		}
		end := i + 1
		for end < section.end && continuesItem(doc.Lines[end]) {
			end++
		}
		found := item{keys.next(box.Text + markdown.Join(doc.Lines[i+1:end])), box.Mark, line}
		ordered = append(ordered, found)
		byKey[found.key] = found
	}
	return ordered, byKey
}

func continuesItem(line markdown.Line) bool {
	_, isItem := line.Item()
	return !isItem && line.Indent() > 0
}

// takeMarks gives the checkboxes that changed, and puts their old marks back in edited.
func takeMarks(old, edited *markdown.Document) (marks []event.CompletionMark) {
	if !comparableSections(old, edited, completion) {
		return nil
	}
	_, known := completionItems(old)
	items, _ := completionItems(edited)
	for _, now := range items {
		if was, ok := known[now.key]; ok && was.mark != now.mark {
			marks = append(marks, event.CompletionMark{Item: now.key, Mark: now.mark})
			now.line.SetMark(was.mark)
		}
	}
	return marks
}

func applyMarks(doc *markdown.Document, marks []event.CompletionMark) {
	_, items := completionItems(doc)
	for _, mark := range marks {
		if found, ok := items[mark.Item]; ok {
			found.line.SetMark(mark.Mark)
		}
	}
}
