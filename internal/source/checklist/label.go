package checklist

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pawl/internal/plan"
)

const (
	// maxDepth bounds the parts of a number such as 1.2.3.
	maxDepth = 12

	digits     = "0123456789"
	lowercase  = "abcdefghijklmnopqrstuvwxyz"
	uppercase  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	decoration = "*_`\\~ \t"
	separators = ":：.)-–— \t"
)

// labeller splits the id that a text starts with from the rest; id is empty if
// there is none.
type labeller func(text string) (id, rest string)

// cutSpecKitID reads Spec Kit's T001, T006a or T-12.
func cutSpecKitID(text string) (id, rest string) {
	text = strings.TrimLeft(text, decoration+"[")
	number, ok := strings.CutPrefix(text, "T")
	number = strings.TrimPrefix(number, "-")
	id, rest = cutDotted(number)
	if !ok || id == "" {
		return "", ""
	}
	// A suffix may be longer here: T010b2, T010-fix.
	if suffix := strings.TrimPrefix(rest, "-"); suffix != "" && isWordByte(suffix[0]) {
		rest = strings.TrimLeftFunc(suffix, func(r rune) bool { return r < utf8.RuneSelf && isWordByte(byte(r)) })
	}
	return text[:len(text)-len(rest)], strings.TrimPrefix(rest, "]")
}

// cutNumber reads "1.", "2.10", "3.1a", "4.B", "Task 5" or "Task E1", but not the count in "3 retries".
func cutNumber(text string) (id, rest string) {
	text, isTask := strings.CutPrefix(strings.TrimLeft(text, decoration), "Task ")
	id, rest = cutDotted(text)
	if number, after := cutDotted(strings.TrimLeft(text, uppercase)); isTask && number != "" {
		id, rest = strings.TrimSuffix(text, after), after
	}
	if len(rest) > 2 && rest[0] == '.' && rest[1] >= 'A' && rest[1] <= 'Z' && id != "" && rest[2] == ' ' {
		id, rest = id+rest[:2], rest[2:]
	}
	next, _ := utf8.DecodeRuneInString(rest)
	endsWord := rest == "" || !isWordByte(rest[0]) && next != '%'
	isLabel := strings.Contains(id, ".") || strings.ContainsRune(".):、", next) || isTask && next == '*'
	if id == "" || !endsWord || !isLabel || strings.Count(id, ".") >= maxDepth {
		return "", ""
	}
	return id, rest
}

// cutDotted reads numbers joined by dots, each with at most one letter after it.
func cutDotted(text string) (id, rest string) {
	rest = text
	for next := text; next != "" && strings.Contains(digits, next[:1]); {
		rest = strings.TrimLeft(next, digits)
		if rest != "" && strings.Contains(lowercase, rest[:1]) {
			rest = rest[1:]
		}
		var dotted bool
		next, dotted = strings.CutPrefix(rest, ".")
		if !dotted {
			break
		}
	}
	return text[:len(text)-len(rest)], rest
}

// cutTaskHeading reads ralphex's "Task N:" and "Iteration N:". Without the colon,
// N must be a number.
func cutTaskHeading(text string) (id, rest string) {
	word, text, _ := strings.Cut(strings.TrimLeft(text, decoration+"✅"), " ")
	iteration := strings.EqualFold(word, "Iteration")
	if !iteration && !strings.EqualFold(word, "Task") {
		return "", ""
	}
	text = strings.TrimSpace(text)
	id, rest, colon := strings.Cut(text, ":")
	id = strings.Trim(id, decoration)
	if !colon || strings.Contains(id, " ") {
		id, rest = cutDotted(text)
	}
	if iteration && id != "" {
		id = "iteration-" + id
	}
	return id, rest
}

const openMark = "[ ]"

// cutMarked reads a heading that may have a checkbox or a tick before its id,
// after it, or at its end.
func cutMarked(cut labeller, text string) (id, rest, mark string) {
	marks := []string{openMark, "[x]", "[X]", "✅"}
	cutMark := func(text string) string {
		for _, m := range marks {
			if after, ok := strings.CutPrefix(strings.TrimLeft(text, decoration+":"), m); ok {
				mark = m
				return after
			}
		}
		return text
	}
	id, rest = cut(cutMark(text))
	if id == "" {
		return "", "", ""
	}
	rest = cutMark(rest)
	for _, m := range marks {
		at := strings.LastIndex(rest, m)
		if at < 0 {
			continue
		}
		after := strings.ToLower(strings.Trim(rest[at+len(m):], decoration+"()[]"))
		if slices.Contains([]string{"", "done", "complete", "completed"}, after) {
			return id, rest[:at], m
		}
	}
	return id, rest, mark
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// label sets an entry's id, and its title and parallel mark from the text after it.
func (e *entry) label(id, rest string) {
	e.id = plan.TaskID(id)
	rest = strings.TrimLeft(strings.TrimLeft(rest, "*_`\\"), "*、"+separators)
	for _, mark := range []string{"[P]", "(P)"} {
		if before, after, ok := strings.Cut(rest, mark); ok && (onlyTags(before) || onlyTags(after)) {
			e.parallel = true
			rest = strings.TrimSpace(before) + " " + strings.TrimSpace(after)
		}
	}
	if strings.Count(rest, "**")%2 == 1 {
		rest = strings.Replace(rest, "**", "", 1)
	}
	e.title = strings.TrimSpace(rest)
	if e.title == "" {
		e.title = id
	}
}

// onlyTags reports whether text is nothing but tags such as [US1].
func onlyTags(text string) bool {
	text = strings.Trim(text, decoration)
	return text == "" || text[0] == '[' && text[len(text)-1] == ']'
}

// namer makes ids from titles, which unlike positions outlast edits to the list.
type namer map[string]int

func (n namer) name(title string) plan.TaskID {
	const maxRunes = 40
	isSeparator := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M) || unicode.Is(unicode.Variation_Selector, r)
	}
	words := strings.FieldsFunc(strings.ToLower(title), isSeparator)
	runes := []rune(strings.Join(words, "-"))
	if len(runes) == 0 {
		return n.unique("task")
	}
	return n.unique(strings.TrimRight(string(runes[:min(len(runes), maxRunes)]), "-"))
}

func (n namer) unique(base string) plan.TaskID {
	id := base
	for n[id] > 0 {
		n[base]++
		id = base + "-" + strconv.Itoa(n[base])
	}
	n[id] = 1
	return plan.TaskID(id)
}
