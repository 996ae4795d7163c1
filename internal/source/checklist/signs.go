package checklist

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"pawl/internal/source/markdown"
)

// signs are the lines that call something done, by what they speak of.
type signs struct {
	// plan has those that speak of the whole plan. They count until one of its tasks is marked as done.
	plan []int
	// reports are the other headings outside the tasks, which may speak of any task above them.
	reports  []int
	steps    map[ordinal]int
	sections map[*heading]bool
}

func (r reading) findSigns() signs {
	s := signs{steps: map[ordinal]int{}, sections: map[*heading]bool{}}
	noneDone := !slices.ContainsFunc(r.entries, func(e *entry) bool { return e.done })
	for i := range r.entries[0].line {
		if noneDone && r.callsPlanDone(i) {
			s.plan = append(s.plan, i)
		}
	}
	for _, h := range r.headings {
		if h.aside != "" {
			continue
		}
		saysDone := h != r.title && headingSaysDone(h.title)
		if r.inTask[h.line] || r.holders[h] {
			s.sections[h] = saysDone || h != r.title && r.everyItem(h, hasTick)
		} else if saysDone && !h.isStep() && !r.isExplained(h.parent) {
			s.reports = append(s.reports, h.line)
		}
		for i := h.line; i < h.end; i++ {
			text := strings.TrimLeft(r.Lines[i].Text, " \t#|-*")
			if r.inTask[i] && i > h.line || r.Lines[i].Literal || !saysDone && (i == h.line || !maySayDone(text)) {
				continue
			}
			step := ordinalOf(text)
			if isRow(r.Lines[i]) && !step.isStep() {
				step = ordinal{word: r.tables[i].word, number: rowNumber(cellsOf(r.Lines[i]))}
			}
			if step.isStep() && (saysDone || titleSaysDone(text) || statesDone(text)) {
				s.steps[step] = cmp.Or(s.steps[step], i)
			}
		}
	}
	return s
}

// findMention gives the first line outside the tasks that may tell of finished work.
func (r reading) findMention() (line int, found bool) {
	for _, h := range r.headings {
		for i := h.line; i < h.end && h.aside == ""; i++ {
			text, isProse := r.Lines[i].Text, !r.Lines[i].Literal && !isBox(r.Lines[i])
			isRead := r.inTask[i] || i == h.line && r.holders[h]
			if !isRead && isProse && mentionsDone(text, i == h.line && h != r.title) {
				return i, true
			}
		}
	}
	return 0, false
}

// mentionsDone reports whether a line has a word such as "completed" at its start, soon after a word such as "phases",
// or anywhere if it is a heading. One beside a word such as "when" tells of no fact.
func mentionsDone(text string, isHeading bool) bool {
	const reach = 5
	if !maySayDone(text) {
		return false
	}
	sinceStep := reach
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		switch {
		case conditionWords.has[word]:
			return false
		case stepWords.has[strings.TrimSuffix(word, "s")]:
			sinceStep = 0
		case !slices.Contains(doneWordList, word):
			sinceStep++
		case sinceStep < reach, word != "complete" && (i == 0 || isHeading):
			return i+1 == len(words) || !conditionWords.has[words[i+1]]
		}
	}
	return false
}

// callsPlanDone reports whether a line above the first task says that the whole plan is finished.
func (o *outline) callsPlanDone(at int) bool {
	line := o.Lines[at]
	if at < o.FrontMatterEnd {
		key, value, _ := strings.Cut(line.Text, ":")
		return strings.EqualFold(key, "status") && meansDone(value)
	}
	isTitle := o.title != nil && at == o.title.line
	return !line.Literal && (meansDone(statusOf(line.Text)) || isTitle && titleSaysDone(bareTitle(line.Title)))
}

// signFor gives a line that may speak of a task. An open checkbox outweighs what is said of the text around it.
func (r reading) signFor(e *entry, s signs) (line int, found bool) {
	if len(s.plan) > 0 {
		return s.plan[0], true
	}
	isStruck := e.heading == nil && strings.HasPrefix(e.title, "~~")
	isTicked := e.isItem && strings.Contains(r.Lines[e.line].Text, "✅")
	if isStruck || isTicked || len(e.boxes) == 0 && remarksOnDone(e.title) {
		return e.line, true
	}
	for h := cmp.Or(e.heading, e.under); h != nil; h = h.parent {
		if s.sections[h] && (h == e.heading || len(e.boxes) == 0) {
			return h.line, true
		}
		if line, found := s.steps[h.ordinal]; found && line != h.line {
			return line, true
		}
	}
	if below, _ := slices.BinarySearch(s.reports, e.line); below < len(s.reports) && len(e.boxes) == 0 {
		return s.reports[below], true
	}
	return 0, false
}

func hasTick(line markdown.Line) bool { return strings.ContainsAny(line.Text, ticks) }

// everyItem reports whether a section has lists but no checkboxes, and each outermost item matches.
func (o *outline) everyItem(h *heading, matches func(markdown.Line) bool) (found bool) {
	for _, line := range o.Lines[h.line:h.sectionEnd] {
		if isItem(line) && line.Indent() == 0 {
			if !matches(line) || isBox(line) {
				return false
			}
			found = true
		}
	}
	return found
}

// summaryOf gives the line that calls done the innermost step that a task is or lies in.
func (s signs) summaryOf(e *entry) (line int, found bool) {
	for h := cmp.Or(e.heading, e.under); h != nil && !found; h = h.parent {
		line, found = s.steps[h.ordinal]
	}
	return line, found
}
