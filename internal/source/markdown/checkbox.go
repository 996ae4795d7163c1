package markdown

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	digits    = "0123456789"
	doneMarks = "xX✓✔✅"
	openMarks = " -~/!?>"
)

var bareBoxes = []string{"[ ] ", "[] ", "[x] ", "[X] ", "[-] ", "[~] "}

// Checkbox is a list item that starts with a box.
type Checkbox struct {
	// Mark is what stands between the brackets: a space when they are empty.
	Mark string
	// Text is the rest of the line.
	Text string
}

// Done reports whether the box is ticked. "In progress" and the like are not.
func (c Checkbox) Done() bool { return strings.ContainsAny(c.Mark, doneMarks) }

// Item gives the text of a line that starts a list item.
func (l Line) Item() (string, bool) {
	text := strings.TrimLeft(l.Text, " \t")
	rest := strings.TrimLeft(text, digits)
	for len(rest) < len(text) && len(rest) > 1 && rest[0] == '.' && strings.Contains(digits, rest[1:2]) {
		rest = strings.TrimLeft(rest[1:], digits) // People also number items as in "2.1.".
	}
	bullets := "-*+•–"
	if len(rest) < len(text) {
		bullets = ".)"
	}
	bullet, size := utf8.DecodeRuneInString(rest)
	rest = rest[size:]
	if !strings.ContainsRune(bullets, bullet) || rest == "" || !strings.Contains(" \t[", rest[:1]) {
		return "", false
	}
	return strings.TrimLeft(rest, " \t"), true
}

// Checkbox reads the line as a checkbox, whether or not it is Literal.
func (l Line) Checkbox() (Checkbox, bool) {
	item, _ := l.Item()
	if l.isBareBox {
		item = strings.TrimSpace(l.Text)
	}
	if !strings.HasPrefix(item, "[") {
		return Checkbox{}, false
	}
	mark, text, closed := strings.Cut(item[1:], "]")
	mark = cmp.Or(strings.TrimSpace(mark), " ")
	known := utf8.RuneCountInString(mark) == 1 && strings.Contains(doneMarks+openMarks, mark)
	link := strings.HasPrefix(text, "(") && !strings.HasPrefix(text, "(P)")
	return Checkbox{Mark: mark, Text: strings.TrimSpace(text)}, closed && known && !link
}

// AllowBareBoxes makes a checkbox of each line that starts like one but for its bullet, unless it is indented as code is.
// It reports whether there was one.
func (d *Document) AllowBareBoxes() (found bool) {
	const codeIndent = 4
	for i := range d.Lines {
		line := &d.Lines[i]
		opens := func(box string) bool { return strings.HasPrefix(strings.TrimSpace(line.Text), box) }
		line.isBareBox = line.Indent() < codeIndent && slices.ContainsFunc(bareBoxes, opens)
		found = found || line.isBareBox
	}
	return found
}

// SetMark puts mark between the brackets of a checkbox line's Raw.
func (l *Line) SetMark(mark string) {
	masked := l.Raw
	if strings.Contains(masked, escape) {
		// A colour code holds a bracket of its own.
		blank := func(code string) string { return strings.Repeat(" ", len(code)) }
		masked = colourCode().ReplaceAllStringFunc(masked, blank)
	}
	l.Raw = l.Raw[:strings.IndexByte(masked, '[')+1] + mark + l.Raw[strings.IndexByte(masked, ']'):]
}
