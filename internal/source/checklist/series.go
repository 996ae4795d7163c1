package checklist

import (
	"cmp"
	"slices"
	"strings"
)

// series is the headings of one level that count with the same word.
type series []*heading

// anyPrefix stands for the words of ids such as "BUG-1" and "UI-1", which only sort the headings of one series.
const anyPrefix = "*"

func (h *heading) hasPrefixedID() bool {
	return h.word != "" && !h.isStep() && strings.HasPrefix(bareTitle(h.title), strings.ToUpper(h.word)+"-")
}

// allSeries sorts the headings that count, in file order. A heading that is set aside counts only in the warnings.
func (o *outline) allSeries() []series {
	type key struct {
		word  string
		level int
	}
	var all []series
	position := map[key]int{}
	for _, h := range o.headings {
		if h == o.title || !h.counts() {
			continue
		}
		if h.aside != "" {
			if h.aside == later && h.isStep() && len(o.boxesIn(h.line, h.sectionEnd)) == 0 {
				o.leaveOut(h.line, h.title, h.aside)
			}
			continue
		}
		k := key{h.word, h.level}
		if h.hasPrefixedID() {
			k.word = anyPrefix
		}
		at, known := position[k]
		if !known {
			at = len(all)
			position[k] = at
			all = append(all, nil)
		}
		all[at] = append(all[at], h)
	}
	return all
}

// hasBoxes reports whether the author put checkboxes on the lines [from, to).
func (o *outline) hasBoxes(from, to int) bool {
	return slices.ContainsFunc(o.boxesIn(from, to), func(b box) bool { return !b.isMark() && b.aside != later })
}

func (o *outline) isBoxed(h *heading) bool { return o.hasBoxes(h.line, h.sectionEnd) }

// maxBesideLoneList is how many numbered headings may be tasks although just one of them has checkboxes.
const maxBesideLoneList = 4

// boxedTasks gives the headings that are tasks in a series with checkboxes.
func (o *outline) boxedTasks(s series) series {
	boxed := slices.DeleteFunc(slices.Clone(s), func(h *heading) bool { return !o.isBoxed(h) })
	if len(boxed) == 0 {
		return nil
	}
	first := boxed[0]
	switch {
	case first.word == "" && len(boxed) == 1 && (!o.hasBoxes(first.line, first.end) || len(s) > maxBesideLoneList):
		return nil // One chapter of a document holds the lists.
	case 2*len(boxed) < len(s) && o.countsSteps(first.parent):
		return nil // These are parts of a step, of which a few have a list.
	case first.word != "" && len(s) == 1 && (!first.isStep() || !o.hasBoxesOutside(first)):
		return nil // It is not one step of several.
	}
	numbers, parents := map[ordinal]bool{}, map[*heading]bool{}
	for _, h := range boxed {
		parents[h.parent] = true
	}
	for _, h := range s {
		numbers[h.ordinal] = numbers[h.ordinal] || parents[h.parent]
	}
	return slices.DeleteFunc(slices.Clone(s), func(h *heading) bool {
		switch {
		case o.isBoxed(h):
			return false
		case h.word != "":
			return numbers[h.ordinal] && !parents[h.parent] // A summary repeats the steps.
		}
		return !parents[h.parent] || !o.headsWork(h.parent) && !h.parent.isWithin(o.listsOpenWork)
	})
}

func (o *outline) hasBoxesOutside(h *heading) bool {
	isOutside := func(b box) bool { return b.line < h.line || b.line >= h.sectionEnd }
	return slices.ContainsFunc(o.boxes, func(b box) bool { return isOutside(b) && !b.isMark() })
}

// headsWork reports whether a heading, other than the file's title, says that work follows.
func (o *outline) headsWork(h *heading) bool {
	return h != nil && h != o.title && (h.isStep() || workWords.isSubjectOf(h.title) && !pastWords.isSubjectOf(h.title))
}

// outlineRun is headings that count up, and have no checkboxes.
type outlineRun struct {
	series
	// certainty grows with each sign that they are steps of work. At 0 they may as well be chapters.
	certainty int
}

const certain = 2

// dwarfs reports whether a run is so much longer than another that this may be a mere overview of it.
func (r outlineRun) dwarfs(other outlineRun) bool {
	const ratio = 4
	isChapters := r.series[0].word == "" && r.certainty < certain
	return !isChapters && r.lines() >= ratio*other.lines()
}

// isPartOf reports whether a run lies within one of the steps of another. Bare numbers do so within any that has a word.
func (r outlineRun) isPartOf(other outlineRun) bool {
	isOutranked := other.certainty > 0 && r.series[0].word == "" && !other.series[0].countsChapters()
	return (other.certainty >= certain || isOutranked) && other.holds(r.series[0].parent)
}

// onlyRefersTo reports whether a short run puts a long one in order, or goes over its steps again.
func (r outlineRun) onlyRefersTo(other outlineRun) bool {
	first := r.series[0]
	return other.dwarfs(r) && (r.isSchedule() || first.isStep() && first.word == other.series[0].word)
}

func (s series) isSchedule() bool {
	return s[0].parent != nil && scheduleWords.isSubjectOf(s[0].parent.title)
}

// outlineRuns gives the runs in a series that has no checkboxes.
func (o *outline) outlineRuns(s series) (runs []outlineRun) {
	for from, i := 0, 1; i <= len(s); i++ {
		if i < len(s) && (s[i].parent == s[i-1].parent || !s[i].startsAgain(s[from])) {
			continue
		}
		if run := s[from:i]; len(run) > 1 && !slices.ContainsFunc(run, o.isBoxed) {
			runs = append(runs, outlineRun{run, o.certainty(run)})
		}
		from = i
	}
	return runs
}

func (o *outline) certainty(run series) (certainty int) {
	first := run[0]
	if run.countsDown() {
		return 0
	}
	chapter := first.parent
	for chapter != nil && sortingWords.has[chapter.word] {
		chapter = chapter.parent
	}
	if o.headsWork(chapter) || first.parent.isWithin(o.listsOpenWork) {
		certainty += certain
	} else if o.describesFlow(first.parent) {
		return 0
	} else if first.isStep() && o.describesFlow(o.headingAbove(first)) {
		return 1
	}
	if first.isStep() {
		certainty += certain + 1
		if o.headsWork(chapter) && listWords.isSubjectOf(chapter.title) {
			certainty++ // "Implementation steps" outweigh the phases of a roadmap.
		}
	}
	if certainty > 0 {
		return certainty
	}
	isOther := func(h *heading) bool { return !essayWords.isSubjectOf(h.title) }
	chapters := len(slices.DeleteFunc(slices.Clone(run), isOther))
	last := run[len(run)-1]
	countsAcrossTopics := first.parent != last.parent && last.count() == len(run)
	spansFile := first.parent == nil || first.parent == o.title || countsAcrossTopics
	isPlan := o.isNamedPlan() || o.isNamedList()
	isExplained := first.parent != nil && first.parent != o.title && explains(first.parent.title)
	if len([]rune(first.word)) > 1 && chapters < 2 && !isExplained || isPlan && spansFile && chapters == 0 {
		return 1
	}
	return 0
}

func (o *outline) describesFlow(h *heading) bool {
	return h != nil && h != o.title && flowWords.isSubjectOf(h.title)
}

func (o *outline) headingAbove(h *heading) *heading {
	if at, _ := series(o.headings).find(h); at > 0 {
		return o.headings[at-1]
	}
	return nil
}

// isNamedPlan reports whether the file's path or title says that it is a plan.
func (o *outline) isNamedPlan() bool {
	return strings.Contains(strings.ToLower(o.path), "plan") || o.title != nil && workWords.isSubjectOf(o.title.title)
}

// countsDown reports whether headings are a log, whose latest entry comes first.
func (s series) countsDown() bool { return s[1].isBefore(s[0].ordinal) }

func (h *heading) startsAgain(first *heading) bool {
	return h.word == first.word && (h.number == first.number || h.isBefore(first.ordinal))
}

func (s series) lines() (n int) {
	for _, h := range s {
		n += h.sectionEnd - h.line
	}
	return n
}

func (s series) find(h *heading) (at int, found bool) {
	return slices.BinarySearchFunc(s, h, func(a, b *heading) int { return a.line - b.line })
}

func (s series) holds(h *heading) bool {
	return h.isWithin(func(h *heading) bool {
		_, found := s.find(h)
		return found
	})
}

// repeats reports whether two runs are the same steps, as a summary and its details are.
func (s series) repeats(other series) bool {
	return s[0].word != "" && s[0].word == other[0].word && len(s) == len(other) && s[0].start() == other[0].start()
}

// goesOnFrom reports whether steps count on where others stop, whatever their level.
func (s series) goesOnFrom(other series) bool {
	last := 0
	for _, h := range other {
		if h.word == s[0].word {
			last = max(last, h.count())
		}
	}
	return s[0].isStep() && last > 0 && s[0].count() == last+1
}

// start is enough of a heading's words to know it by when it comes again. "Add the" could open any step.
func (h *heading) start() string {
	words := strings.Fields(strings.ToLower(bareTitle(withoutItemMark(h.title))))
	words = slices.DeleteFunc(words, func(word string) bool { return orderWords.has[word] || articles.has[word] })
	return clip(strings.Join(words, " "), len(h.word)+8)
}

// likeliestRun gives the run that is most likely the work, and the others that could be, likeliest first.
func likeliestRun(runs []outlineRun) (best outlineRun, rivals []outlineRun) {
	var outer []outlineRun
	for _, run := range runs {
		if run.certainty > 0 && !slices.ContainsFunc(runs[:min(len(runs), maxRivals)], run.isPartOf) {
			outer = append(outer, run)
		}
	}
	if len(outer) == 0 {
		return outlineRun{}, nil
	}
	slices.SortStableFunc(outer, func(a, b outlineRun) int {
		return cmp.Or(b.certainty-a.certainty, b.lines()-a.lines())
	})
	if at := slices.IndexFunc(outer, outer[0].onlyRefersTo); at > 0 {
		outer[0], outer[at] = outer[at], outer[0]
	}
	return outer[0], slices.DeleteFunc(outer[1:], func(run outlineRun) bool { return run.repeats(outer[0].series) })
}

// maxRivals bounds the runs that each is compared with.
const maxRivals = 100

// countsSteps reports whether a heading, or one above it, counts a piece of work.
func (o *outline) countsSteps(h *heading) bool {
	return h.isWithin(func(h *heading) bool { return h != o.title && h.isStep() })
}
