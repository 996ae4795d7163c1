package checklist

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// ordinal is how a heading counts: "Phase 2", "Etapa II", "第二阶段" or "2.". It is zero for one that does not.
type ordinal struct {
	// word is in lower case, and empty for a bare number.
	word, number string
}

func (n ordinal) isStep() bool { return stepWords.has[n.word] }

// count gives 0 for a number that is not plain, such as 2.1 or II.
func (n ordinal) count() int {
	count, _ := strconv.Atoi(n.number)
	return count
}

func (n ordinal) isBefore(other ordinal) bool { return 0 < n.count() && n.count() < other.count() }

// countsChapters reports whether any document could number its parts so.
func (n ordinal) countsChapters() bool { return n.word == "" || chapterWords.has[n.word] }

var ordinalForms = sync.OnceValue(func() []*regexp.Regexp {
	const (
		arabic  = `\d+(?:[.-]\d+)*[A-Za-z]?`
		han     = `[一二三四五六七八九十]+`
		spelled = `One|Two|Three|Four|Five|Six|Seven|Eight|Nine`
		end     = `(?:$|[^\pL\d])`
	)
	return []*regexp.Regexp{
		regexp.MustCompile(`^第\s*(?P<number>\d+|` + han + `)\s*(?P<word>阶段|階段|段階|部分|\pL)`),
		regexp.MustCompile(`^(?P<number>\d+)(?P<word>\p{Hangul}+)`),
		regexp.MustCompile(`^(?P<number>` + han + `)[、.]`),
		regexp.MustCompile(`^(?P<word>\p{Han}{1,3}?)(?P<number>` + han + `)` + end),
		regexp.MustCompile(`^(?P<word>[\pL\pM]+(?: đoạn)?)[ #№.-]*(?P<number>` + arabic + `)` + end),
		regexp.MustCompile(`^(?P<word>[\pL\pM]+) (?P<number>[IVX]+|[A-Z](?:\d+[a-z]?)?|` + spelled + `)\s*(?:$|[:：.)(—–-])`),
	}
})

// bareTitle drops the checkbox, emoji and emphasis in front of a heading's words.
func bareTitle(title string) string {
	return strings.TrimLeftFunc(withoutBox(title), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd) })
}

var withoutBox = strings.NewReplacer(openMark, "", "[x]", "", "[X]", "").Replace

func ordinalOf(title string) ordinal {
	title = bareTitle(title)
	number, rest := cutNumber(title)
	if number == "" || !strings.HasPrefix(title, number) {
		return wordedOrdinal(title)
	}
	if n := wordedOrdinal(bareTitle(rest)); n.isStep() {
		return n // In "3.1 Phase 1", the first number is only that of a chapter.
	}
	return ordinal{number: number}
}

func wordedOrdinal(title string) ordinal {
	for _, form := range ordinalForms() {
		if match := form.FindStringSubmatch(title); match != nil {
			n := ordinal{number: match[form.SubexpIndex("number")]}
			if at := form.SubexpIndex("word"); at > 0 {
				n.word = strings.ToLower(match[at])
			}
			if isYear := strings.IndexFunc(n.number+".", isNoDigit) > 3; isYear && !n.isStep() {
				continue
			}
			return n
		}
	}
	return ordinal{}
}

func isNoDigit(r rune) bool { return !unicode.IsDigit(r) }

// markPriorities tells "1. High priority" from "3. Add a priority queue": it has others like it beside it.
func (o *outline) markPriorities() {
	byParent := map[*heading]series{}
	for _, h := range o.headings {
		name := h.title[:strings.IndexAny(h.title+"(", "([:—")]
		if h.word == "" && h.number != "" && priorityWords.isSubjectOf(name) && !asksForChange(name) {
			byParent[h.parent] = append(byParent[h.parent], h)
		}
	}
	for _, alike := range byParent {
		for _, h := range alike {
			h.isPriority = len(alike) > 1
		}
	}
}

// counts reports whether a heading's number is that of a piece of work, whatever lies below it.
func (h *heading) counts() bool {
	sorts := sortingWords.has[h.word] || priorityWords.isSubjectOf(h.word) || h.isPriority
	for outer := h.parent; outer != nil; outer = outer.parent {
		if h.word != "" && outer.ordinal == h.ordinal {
			return false // "Phase 1 deliverables" is part of "Phase 1".
		}
	}
	return h.number != "" && !sorts
}
