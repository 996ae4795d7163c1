package checklist

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pawl/internal/phrase"
	"pawl/internal/plan"
	"pawl/internal/safe"
)

// reading is a free-form file with the tasks that were chosen in it. However they were chosen, it is checked in the
// same three ways: the tasks are plainly work, nothing else is, and nothing calls an open one done.
type reading struct {
	*outline
	entries []*entry
	// inTask marks the lines of the tasks.
	inTask []bool
	// holders are the headings that have a task below them, and parents those right above a heading that is one.
	holders, parents map[*heading]bool
	// steps has the starts of the numbered headings that are tasks or holders.
	steps map[ordinal]map[string]bool
	// counted says how many headings count with each word.
	counted map[string]int
}

// noteDoubts warns wherever a person might have read the file otherwise.
func (o *outline) noteDoubts(entries []*entry) {
	r := o.reading(entries)
	r.noteGuess()
	r.noteUncovered()
	r.noteProgress()
}

func (o *outline) reading(entries []*entry) reading {
	r := reading{
		outline: o, entries: entries, inTask: o.linesOf(entries),
		holders: map[*heading]bool{}, parents: map[*heading]bool{}, steps: map[ordinal]map[string]bool{},
		counted: map[string]int{},
	}
	for _, e := range entries {
		if e.heading != nil {
			r.parents[e.under] = true
		}
		for h := e.under; h != nil; h = h.parent {
			r.holders[h] = true
		}
	}
	for _, h := range o.headings {
		r.counted[h.word]++
		if h.number != "" && (r.inTask[h.line] || r.holders[h]) {
			if r.steps[h.ordinal] == nil {
				r.steps[h.ordinal] = map[string]bool{}
			}
			r.steps[h.ordinal][h.start()] = true
		}
	}
	return r
}

// noteGuess warns unless the file itself says that the open tasks are work.
func (r reading) noteGuess() {
	open := openOf(r.entries)
	if len(open) == 0 {
		return
	}
	counts := slices.ContainsFunc(r.entries, func(e *entry) bool { return e.heading != nil && e.heading.number != "" })
	odd := slices.DeleteFunc(slices.Clone(open), func(e *entry) bool {
		if e.heading != nil {
			return e.heading.number != ""
		}
		return e.under == nil || e.under == r.title || e.under.isWithin(r.saysOpen)
	})
	first := r.entries[0]
	switch {
	case counts && len(odd) > 0:
		r.offerPlanner(odd[0].line, "beside the numbered headings, %s would be built, from %q on",
			phrase.Count(len(odd), "other task"), odd[0].title)
	case open[0].under.isWithin(r.isChoice):
		r.offerPlanner(open[0].line, "the tasks from %q on belong to one of several options", open[0].title)
	case r.isMostlyProse(r.inTask) && !r.announcesTasks(open[0]):
		r.offerPlanner(first.line, "the tasks are read from %q on, although most of the file is other text", first.title)
	case first.heading == nil && (r.verdict == guessed || r.opensWithAdvice()):
		r.offerPlanner(first.line, "the items from %q on are read as the tasks", first.title)
	case r.verdict == guessed:
		r.offerPlanner(first.line, "the %d headings from %q on are read as the tasks", len(r.entries), first.title)
	}
}

// opensWithAdvice reports whether the first task stands under a heading such as "File list", whose items are seldom work.
func (r reading) opensWithAdvice() bool {
	h := r.entries[0].under
	return h != nil && h != r.title && adviceWords.isSubjectOf(h.title) && !h.isWithin(r.promisesWork) && !r.isToDoList()
}

func (r reading) isChoice(h *heading) bool {
	return choiceWords.has[h.word] && r.counted[h.word] > 1
}

// announcesTasks reports whether the headings above a task say that work follows. A task speaks for itself if it has
// none, or is a step with checkboxes, or an item of an order of work that asks for a change.
func (r reading) announcesTasks(e *entry) bool {
	if e.under == nil || e.under == r.title || r.isBoxedStep(e) || e.isItem && givesOrder(e.title) {
		return true
	}
	return e.under.isWithin(func(h *heading) bool {
		return r.listsOpenWork(h) && !e.isItem || r.headsWork(h) && !scheduleWords.isSubjectOf(h.title)
	})
}

func (o *outline) isBoxedStep(e *entry) bool {
	return e.heading != nil && e.heading.isStep() && o.isBoxed(e.heading)
}

// linesOf marks the lines that lie in some task.
func (o *outline) linesOf(entries []*entry) []bool {
	inTask := make([]bool, len(o.Lines))
	for _, e := range entries {
		for i := e.line; i < e.end; i++ {
			inTask[i] = true
		}
	}
	return inTask
}

// listsOpenWork reports whether a heading is one under which people list what is left to do.
func (o *outline) listsOpenWork(h *heading) bool {
	return h != o.title && (priorityWords.isSubjectOf(h.title) || openWords.isSubjectOf(h.title))
}

// saysOpen takes "Open issues", and not "Tasks", which beside a series of steps may only sum those up.
func (o *outline) saysOpen(h *heading) bool {
	return h != o.title && openWords.isSubjectOf(h.title) && !o.headsWork(h)
}

// isToDoList reports whether the file's name says that every list in it is work.
func (o *outline) isToDoList() bool {
	return strings.HasPrefix(strings.ToLower(path.Base(o.path)), "todo")
}

// isMostlyProse reports whether a file is a long document in which the tasks take up little room.
func (o *outline) isMostlyProse(inTask []bool) bool {
	const minLines, minRatio = 30, 3
	inside, outside := 0, 0
	for i, line := range o.Lines {
		if inTask[i] {
			inside++
		} else if !line.Blank() && line.Level == 0 {
			outside++
		}
	}
	return outside > minLines && outside > minRatio*inside
}

// note keeps a warning about how the file was read.
func (o *outline) note(line int, format string, args ...any) {
	o.notes.Addf(plan.Warning, o.path, line+1, "", format, args...)
}

func (o *outline) noteTwoWays(line int, format string, args ...any) {
	o.verdict = undecided
	o.note(line, "this file can be read two ways: "+format, args...)
}

// noteDoubt is a note that a person should see before anything is built.
func (o *outline) noteDoubt(line int, format string, args ...any) {
	o.isDoubted = true
	o.note(line, format, args...)
}

// offerPlanner notes a doubt about which lines are the tasks.
func (o *outline) offerPlanner(line int, format string, args ...any) {
	o.noteDoubt(line, "%s; if that is wrong, `pawl plan %s` has the planner make the tasks",
		fmt.Sprintf(format, args...), safe.Word(o.path))
}
