package spec

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pawl/internal/source/markdown"
)

// affectsOtherSections matches text that changes how other sections read: a link definition, and
// HTML that is a heading or swallows what follows.
var affectsOtherSections = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s>*+-]*(\[[^\]]+\]:\s*\S*(\s+["'(].*)?$|<[?!]|</?[a-z][a-z0-9]*(\s|/?>|$))` +
		`|<(h[1-6]|script|style|textarea|details)\b`)
})

// body is the section without the blank lines and the rule that close it.
func body(doc *markdown.Document, name sectionName) section {
	s := findSection(doc, name)
	for s.end > s.start && (doc.Lines[s.end-1].Blank() || doc.Lines[s.end-1].Rule() && doc.Lines[s.end-2].Level == 0) {
		s.end--
	}
	return s
}

// takeAppended gives the text that was added to the end of a section, and removes it from edited. Text that could
// change how the rest of the spec reads is left there.
func takeAppended(old, edited *markdown.Document, name sectionName) string {
	if !comparableSections(old, edited, name) {
		return ""
	}
	was, now := body(old, name), body(edited, name)
	lines := edited.Lines[now.start:now.end]
	added := lines[appendedFrom(visible(old.Lines[was.start:was.end]), lines):]
	if len(added) == 0 || !plainText(added) || swallows(added, old.Lines[was.end:]) {
		return ""
	}
	text := markdown.Join(added)
	if _, ok := appendText(old.Bytes(), name, text); !ok {
		return ""
	}
	for i := range added {
		added[i].Raw = ""
	}
	return text
}

// appendedFrom gives the index after the last old line, or len(lines) if old and
// new text cannot be told apart.
func appendedFrom(old []string, lines []markdown.Line) int {
	matched, at := 0, 0
	for ; at < len(lines) && matched < len(old); at++ {
		if lines[at].Text == old[matched] {
			matched++
		}
	}
	if matched == len(old) {
		return at
	}
	known := make(map[string]bool, len(old))
	for _, text := range old {
		known[text] = true
	}
	for at = len(lines); at > 0 && !known[lines[at-1].Text]; {
		at--
	}
	if at == 0 || lines[at-1].Text != old[len(old)-1] {
		return len(lines)
	}
	return at
}

func plainText(lines []markdown.Line) bool {
	return !slices.ContainsFunc(lines, func(line markdown.Line) bool {
		return line.Rule() || !line.Literal && affectsOtherSections().MatchString(line.Text)
	})
}

// swallows reports whether added took in the heading that used to follow it.
func swallows(added, following []markdown.Line) bool {
	next := slices.IndexFunc(following, func(line markdown.Line) bool { return line.Level > 0 })
	return next >= 0 && slices.Contains(visible(added), following[next].Text)
}

func applyAppended(content []byte, name sectionName, text string) []byte {
	if text == "" {
		return content
	}
	if result, ok := appendText(content, name, text); ok {
		return result
	}
	// After another task's addition, this text would change the spec's structure. As quoted code it cannot.
	const inert = "\n>     "
	if result, ok := appendText(content, name, inert+strings.ReplaceAll(strings.Trim(text, "\n"), "\n", inert)); ok {
		return result
	}
	return content
}

// appendText is not ok when the section is missing, or when the text would add
// a heading or change how any other line reads.
func appendText(content []byte, name sectionName, text string) (result []byte, ok bool) {
	doc := markdown.Parse(content)
	s := body(doc, name)
	if s.count == 0 {
		return nil, false
	}
	lines := strings.Split(text, "\n")
	if s.end < len(doc.Lines) && !doc.Lines[s.end].Blank() && !strings.HasPrefix(doc.Lines[s.end].Text, "#") {
		lines = append(lines, "")
	}
	doc.AddLines(s.end-1, lines)
	result = doc.Bytes()
	return result, keepsStructure(doc, markdown.Parse(result), s, len(lines))
}

func keepsStructure(old, grown *markdown.Document, s section, added int) bool {
	if len(grown.Lines) != len(old.Lines)+added || unclosed(grown) > unclosed(old) {
		return false
	}
	// Entries may have subheadings where earlier entries do.
	isSubheading := func(line markdown.Line) bool { return line.Level > 2 }
	subheadings := slices.ContainsFunc(old.Lines[s.start:s.end], isSubheading)
	for _, line := range grown.Lines[s.end : s.end+added] {
		if line.Level > 0 && (line.Level <= 2 || !subheadings) {
			return false
		}
	}
	others := slices.Concat(grown.Lines[:s.end], grown.Lines[s.end+added:])
	return slices.EqualFunc(old.Lines, others, func(a, b markdown.Line) bool {
		return a.Blank() || a.Level == b.Level && a.Nested == b.Nested && a.Literal == b.Literal
	})
}

func unclosed(doc *markdown.Document) (count int) {
	for _, block := range doc.Blocks {
		if !block.Closed {
			count++
		}
	}
	return count
}
