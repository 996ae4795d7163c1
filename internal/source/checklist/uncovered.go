package checklist

import (
	"fmt"
	"slices"
	"strings"

	"pawl/internal/phrase"
)

// noteUncovered names each part of the file that lies in no task, and yet looks like work. The other parts are context,
// but for their open checkboxes, which noteUnreadBoxes names.
func (r reading) noteUncovered() {
	var titles []string
	first, namedEnd := 0, 0
	for _, h := range r.headings {
		if h.line < namedEnd || r.inTask[h.line] || !r.looksLikeWork(h) {
			continue
		}
		if titles == nil {
			first = h.line
		}
		if r.holders[h] {
			titles = append(titles, fmt.Sprintf("the list under %q", h.title))
		} else {
			titles, namedEnd = append(titles, fmt.Sprintf("%q", h.title)), h.sectionEnd
		}
	}
	if titles != nil {
		r.offerPlanner(first, "no task covers %s", phrase.List(titles, 3))
	}
}

// looksLikeWork goes by a heading's number, its place, its words and then its text.
func (r reading) looksLikeWork(h *heading) bool {
	if r.holders[h] {
		return !r.isExplained(h) && r.listsWork(h)
	}
	isFinished := func(h *heading) bool { return h != r.title && !r.holders[h] && headingSaysDone(h.title) }
	switch {
	case h.aside != "", h.isWithin(isFinished), r.hasBoxes(h.line, h.end), h.isWithin(r.restatesStep):
		return false
	case h.isStep() && h.counts():
		return !r.isExplained(h.parent) || r.headsWork(h.parent)
	case r.isTwin(h) && !r.isBoxed(h):
		return r.hasText(h)
	case testWords.isSubjectOf(h.title) && !r.isExplained(h.parent):
		return r.listsWork(h)
	case r.isExplained(h), r.listsSteps(h):
		return false
	case r.isBoxed(h):
		return r.listsWork(h)
	}
	return r.standsAmongTasks(h) || r.namesWork(h) && r.hasText(h) || r.listsWork(h)
}

// restatesStep reports whether a heading only comes back to a step that is a task, as in a summary.
func (r reading) restatesStep(h *heading) bool {
	return h.word != "" && !r.holders[h] && r.steps[h.ordinal] != nil && (r.steps[h.ordinal][h.start()] || explains(h.title))
}

// listsSteps reports whether most items or rows right under a heading only name steps that are tasks.
func (r reading) listsSteps(h *heading) bool {
	lead := 0
	for _, line := range r.Lines[h.line+1 : h.end] {
		text, _ := line.Item()
		if isRow(line) {
			text = bareTitle(line.Text)
		}
		if step := ordinalOf(text); step.isStep() && r.steps[step] != nil {
			lead++
		} else if text != "" && line.Indent() == 0 {
			lead--
		}
	}
	return lead > 0
}

// isTwin reports whether a heading is worded like the one beside it that holds the first or the last task, as
// "UI changes" is beside "Backend changes", and "Files to modify" beside "Files to create".
func (r reading) isTwin(h *heading) bool {
	words := strings.Fields(strings.Join(clauses(h.title), " "))
	isAlike := func(holder *heading) bool {
		if holder.parent != h.parent || holder.isStep() {
			return false
		}
		other := strings.Fields(strings.Join(clauses(holder.title), " "))
		if len(words) < 2 || len(other) < 2 {
			return false
		}
		return slices.Equal(words[:2], other[:2]) || words[len(words)-1] == other[len(other)-1] && !explains(h.title)
	}
	return r.entries[0].under.isWithin(isAlike) || r.entries[len(r.entries)-1].under.isWithin(isAlike)
}

// isExplained reports whether the nearest heading that says what its text is for calls it anything but work.
func (r reading) isExplained(h *heading) bool {
	for ; h != nil && h != r.title; h = h.parent {
		if explained := explains(h.title); explained || r.holders[h] || r.listsOpenWork(h) {
			return explained
		}
	}
	return false
}

// standsAmongTasks reports whether a heading has a place that could be a task's: beside a task, or beside a heading
// that holds some.
func (r reading) standsAmongTasks(h *heading) bool {
	first, last := r.entries[0], r.entries[len(r.entries)-1]
	isAmong := first.line < h.line && h.line < last.line
	if !r.parents[h.parent] {
		section := r.Lines[h.line:h.sectionEnd]
		return isAmong && (h.parent == nil || r.holders[h.parent]) && slices.ContainsFunc(section, isItem)
	}
	countsAlike := h.number != "" && first.heading != nil && h.word == first.heading.word
	return (isAmong || countsAlike || r.headsWork(h.parent) || h.parent.isWithin(r.listsOpenWork)) && r.hasText(h)
}

// namesWork reports whether a heading announces work, asks for a change, or counts with a word as steps do.
// What is counted ahead of steps with checkboxes is only their background.
func (r reading) namesWork(h *heading) bool {
	sortsLikeTasks := len(r.parents) == 0 && r.listsOpenWork(h)
	isBackground := h.line < r.entries[0].line && r.isBoxedStep(r.entries[0])
	return h != r.title && (sortsLikeTasks || openWords.isSubjectOf(h.title) || stepListWords.isSubjectOf(h.title) ||
		asksForChange(h.title) || h.counts() && h.word != "" && r.counted[h.word] > 1 && !isBackground)
}

func (r reading) hasText(h *heading) bool { return r.text(h.line+1, h.sectionEnd) != "" }

// listsWork reports whether the text right under a heading, outside the tasks, tells of things to do: it gives orders,
// or has empty boxes.
func (r reading) listsWork(h *heading) bool {
	items, orders := 0, 0
	// Beside the tasks, how a section opens is enough. Deeper in a design, "Create a client" is mere description.
	isFirst := !r.holders[h] && (h.parent == nil || r.holders[h.parent])
	for i := h.line + 1; i < h.end; i++ {
		line := r.Lines[i]
		if r.inTask[i] || line.Blank() || line.Literal || line.Rule() || isBox(line) || hasUnknownMark(line) {
			continue
		}
		isEntry := isItem(line) || isRow(line) || strings.IndexAny(strings.TrimSpace(line.Text), emptyBoxes) == 0
		if isFirst && givesOrder(line.Text) || isEntry && strings.ContainsAny(line.Text, emptyBoxes) {
			return true
		}
		isFirst = false
		if item, _ := line.Item(); isItem(line) && line.Indent() == 0 && !titleSaysDone(item) {
			items++
			if givesOrder(item) {
				orders++
			}
		}
	}
	return r.isToDoList() && items > 0 || orders > 1 && 2*orders >= items
}

// emptyBoxes are what people draw for an open checkbox in a table or a line.
const emptyBoxes = "☐⬜🔲"
