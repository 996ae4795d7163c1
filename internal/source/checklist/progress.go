package checklist

import (
	"cmp"
	"slices"
	"strings"

	"pawl/internal/phrase"
	"pawl/internal/plan"
)

// followReports takes a task that has no sign of its own for done if a line elsewhere plainly says so: the status at
// the top of the plan, or its step's line in a summary.
func (o *outline) followReports(entries []*entry) {
	r := o.reading(entries)
	var ids []plan.TaskID
	first, signs := len(r.Lines), r.findSigns()
	isPlanDone := len(signs.plan) > 0 && r.statesPlanDone(signs.plan[0]) && !slices.ContainsFunc(entries, o.hasOwnSign)
	isStated := map[int]bool{}
	for step, line := range signs.steps {
		text := r.Lines[line].Text
		namesAnother := len(step.word) > 1 && strings.Count(strings.ToLower(text), step.word) > 1
		isStated[line] = statesDone(text) && !namesAnother && len(r.steps[step]) == 1
	}
	for _, e := range entries {
		if e.done || o.hasOwnSign(e) {
			continue
		}
		if line, found := signs.summaryOf(e); isPlanDone || found && isStated[line] {
			if isPlanDone {
				line = signs.plan[0]
			}
			e.done, ids, first = true, append(ids, e.id), min(first, line)
		}
	}
	if ids != nil {
		r.note(first, "because of this line, pawl takes %s for done; if that is wrong, change the line", phrase.List(ids, 3))
	}
}

func (o *outline) hasOwnSign(e *entry) bool {
	return len(e.boxes) > 0 || e.status > 0 || strings.ContainsAny(o.Lines[e.line].Text, openSigns)
}

// statesPlanDone reports whether a line lies above every heading but the title, and calls the whole plan finished.
func (o *outline) statesPlanDone(line int) bool {
	_, end := o.ownText(o.title)
	text := o.Lines[line].Text
	return line < end && statesDone(text) && !stepWords.isSubjectOf(statusOf(text))
}

// summaryOf gives the line that calls done the innermost step that a task is or lies in.
func (s signs) summaryOf(e *entry) (line int, found bool) {
	for h := cmp.Or(e.heading, e.under); h != nil && !found; h = h.parent {
		line, found = s.steps[h.ordinal]
	}
	return line, found
}

// noteProgress warns of each open task that some line seems to call done, and of a tick that may be mere decoration.
func (r reading) noteProgress() {
	var ids []plan.TaskID
	first, signs, openAbove := len(r.Lines), r.findSigns(), false
	for _, e := range r.entries {
		if e.done && openAbove && e.heading != nil && len(e.boxes) == 0 && strings.IndexAny(e.heading.title, ticks) == 0 {
			r.note(e.line, "%q is read as done because of its tick; to have it built, remove that", e.heading.title)
		}
		if line, found := r.signFor(e, signs); found && !e.done {
			ids, first = append(ids, e.id), min(first, line)
		}
		openAbove = openAbove || !e.done
	}
	if ids != nil {
		r.note(first, "this line speaks of finished work, yet %s would be built; to mark a task as done, "+
			"tick its checkboxes or, if it has none, put ✅ at the end of its heading", phrase.List(ids, 3))
	}
}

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
			s.sections[h] = saysDone || h != r.title && r.ticksEveryItem(h)
		} else if saysDone && !h.isStep() && !r.isExplained(h.parent) {
			s.reports = append(s.reports, h.line)
		}
		for i := h.line; i < h.end; i++ {
			text := strings.TrimLeft(r.Lines[i].Text, " \t#|-*")
			if r.inTask[i] && i > h.line || r.Lines[i].Literal || !saysDone && (i == h.line || !maySayDone(text)) {
				continue
			}
			if step := ordinalOf(text); step.isStep() && (saysDone || titleSaysDone(text) || statesDone(text)) {
				s.steps[step] = cmp.Or(s.steps[step], i)
			}
		}
	}
	return s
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
	hasTick := e.isItem && !isRow(r.Lines[e.line]) && strings.Contains(r.Lines[e.line].Text, "✅")
	if isStruck || hasTick || len(e.boxes) == 0 && remarksOnDone(e.title) {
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

// ticksEveryItem reports whether a section has no checkboxes, and a tick on each item of its lists.
func (o *outline) ticksEveryItem(h *heading) (ticked bool) {
	for _, line := range o.Lines[h.line:h.sectionEnd] {
		if isItem(line) && line.Indent() == 0 {
			if !strings.ContainsAny(line.Text, ticks) || isBox(line) {
				return false
			}
			ticked = true
		}
	}
	return ticked
}
