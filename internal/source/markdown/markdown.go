// Package markdown shows a markdown file as lines that know their block
// structure, so that a caller can read it and change single lines while every
// other byte stays. It does no I/O.
package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	byteOrderMark = "\ufeff"
	escape        = "\x1b"
)

// colourCode matches what text pasted from a terminal brings along.
var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(escape + `\[[0-9;]*m`) })

// Line is one line of a Document.
type Line struct {
	// Raw is the line as saved, with its line end. Document.Bytes joins these.
	Raw string
	// Text is the line without its end, trailing space and control characters.
	Text string
	// Level is 1 to 6 on a heading, whose text is Title, and otherwise 0.
	Level int
	Title string
	// Nested marks a heading inside a list or a quotation.
	Nested bool
	// Literal marks a line of a Block or of front matter.
	Literal bool
	// isBareBox marks a checkbox without a bullet, where those are allowed.
	isBareBox bool
}

// Blank reports whether the line shows nothing.
func (l Line) Blank() bool { return l.Text == "" }

// Indent gives the width of the line's leading space.
func (l Line) Indent() int {
	width := 0
	for _, c := range l.Text {
		switch c {
		case ' ':
			width++
		case '\t':
			width += 4 - width%4
		default:
			return width
		}
	}
	return width
}

// Rule reports whether the line is a horizontal rule or a heading's underline.
func (l Line) Rule() bool {
	text := strings.TrimSpace(l.Text)
	return !l.Literal && text != "" && (strings.Trim(text, "-*_ ") == "" || strings.Trim(text, "=") == "")
}

// Block is a code fence or an HTML comment: lines that are not markdown.
type Block struct {
	// First and Last index its first and last lines, delimiters included.
	First, Last int
	// Opener is the run of backticks or tildes, or "<!--".
	Opener string
	// Language is the first word after a fence's opener.
	Language string
	Closed   bool
}

// Comment reports whether the block is an HTML comment.
func (b Block) Comment() bool { return b.Opener == commentOpener }

// Document is a parsed file.
type Document struct {
	// BOM is the byte-order mark that the file starts with, if any.
	BOM string
	// EOL is the line end of the first line, for lines that a caller adds.
	EOL    string
	Lines  []Line
	Blocks []Block
	// FrontMatterEnd indexes the first line after the front matter, and is 0 if there is none.
	FrontMatterEnd int
}

// Parse reads any bytes as markdown.
func Parse(content []byte) *Document {
	source, marked := strings.CutPrefix(string(content), byteOrderMark)
	d := &Document{EOL: lineEnd(source)}
	if marked {
		d.BOM = byteOrderMark
	}
	separator := d.EOL[len(d.EOL)-1:]
	d.Lines = make([]Line, 0, strings.Count(source, separator)+1)
	for raw := range strings.SplitAfterSeq(source, separator) {
		if raw != "" {
			d.Lines = append(d.Lines, Line{Raw: raw, Text: clean(raw)})
		}
	}
	d.markFrontMatter()
	d.markBlocks()
	return d
}

// Bytes gives the file with whatever changes were made to its lines' Raw.
func (d *Document) Bytes() []byte {
	content := []byte(d.BOM)
	for i := range d.Lines {
		content = append(content, d.Lines[i].Raw...)
	}
	return content
}

// AddLines puts lines at the end of a line's Raw. A file with no final line end
// keeps having none.
func (d *Document) AddLines(after int, lines []string) {
	line, text := &d.Lines[after], strings.Join(lines, d.EOL)
	if line.Raw == "" || strings.HasSuffix(line.Raw, d.EOL[len(d.EOL)-1:]) {
		line.Raw += text + d.EOL
	} else {
		line.Raw += d.EOL + text
	}
}

// Inside gives the lines between a fence's delimiters.
func (d *Document) Inside(b Block) []Line {
	if b.Closed {
		return d.Lines[b.First+1 : max(b.Last, b.First+1)]
	}
	return d.Lines[b.First+1 : b.Last+1]
}

// Join gives the text of lines, with "\n" between them.
func Join(lines []Line) string {
	var text strings.Builder
	for i := range lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(lines[i].Text)
	}
	return text.String()
}

// lineEnd takes a bare carriage return for a line end only in a file with no
// line feed: in others it is a stray byte inside a line.
func lineEnd(source string) string {
	switch at := strings.IndexByte(source, '\n'); {
	case at > 0 && source[at-1] == '\r':
		return "\r\n"
	case at < 0 && strings.Contains(source, "\r"):
		return "\r"
	}
	return "\n"
}

func clean(raw string) string {
	if strings.Contains(raw, escape) {
		raw = colourCode().ReplaceAllString(raw, "")
	}
	return strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~', r == '\t':
			return r
		case r == '\u00a0':
			return ' '
		case r == '\ufeff', r == '\u200b', unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.TrimRight(raw, "\r\n")), " \t")
}

// markFrontMatter keeps the closing dashes from making a heading of a key. Text
// between two rules is front matter only if it starts with a key and holds no
// checkbox.
func (d *Document) markFrontMatter() {
	first := 0
	for first < len(d.Lines) && d.Lines[first].Blank() {
		first++
	}
	if first+1 >= len(d.Lines) || d.Lines[first].Text != "---" {
		return
	}
	if key, _, ok := strings.Cut(d.Lines[first+1].Text, ":"); !ok || strings.ContainsAny(key, " #") {
		return
	}
	for last := first + 1; last < len(d.Lines); last++ {
		if _, ok := d.Lines[last].Checkbox(); ok {
			return
		}
		if d.Lines[last].Text == "---" {
			for i := first; i <= last; i++ {
				d.Lines[i].Literal = true
			}
			d.FrontMatterEnd = last + 1
			return
		}
	}
}
