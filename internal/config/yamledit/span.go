package yamledit

import (
	"iter"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Position is a line and a column, as the parser counts them.
type Position struct{ Line, Column int }

// Positions yields the position and offset of each character, and of the end.
func Positions(text string) iter.Seq2[Position, int] {
	return func(yield func(Position, int) bool) {
		at := Position{1, 1}
		for offset, char := range text {
			if !yield(at, offset) {
				return
			}
			at.Column++
			if strings.ContainsRune("\n\r\u0085\u2028\u2029", char) && !strings.HasPrefix(text[offset:], "\r\n") {
				at = Position{at.Line + 1, 1}
			}
		}
		yield(at, len(text))
	}
}

const blanks = " \t\r\n"

// source finds nodes in the text that they were parsed from. The parser says
// only where a node starts.
type source struct {
	text, newline string
	lines         []int
}

func newSource(text, newline string) source {
	s := source{text: text, newline: newline}
	for at, offset := range Positions(text) {
		if at.Column == 1 {
			s.lines = append(s.lines, offset)
		}
	}
	return s
}

// start gives the offset of n's content, after any anchor and tag.
func (s source) start(n *yaml.Node) int {
	at := s.lines[min(max(n.Line, 1), len(s.lines))-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	if n.Anchor == "" && n.Style&yaml.TaggedStyle == 0 {
		return at
	}
	for at < len(s.text) && strings.IndexByte("&!", s.text[at]) >= 0 {
		at = s.skip(at+strings.IndexAny(s.text[at:], blanks), blanks)
	}
	return at
}

// skip passes over comments and the given characters.
func (s source) skip(at int, chars string) int {
	for {
		at = len(s.text) - len(strings.TrimLeft(s.text[at:], chars))
		if !strings.HasPrefix(s.text[at:], "#") {
			return at
		}
		at = s.lineEnd(at)
	}
}

// end gives the offset after n's last character.
func (s source) end(n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return s.spell(s.start(n), "*"+n.Value)
	case n.Kind == yaml.ScalarNode && n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return s.closingQuote(s.start(n))
	case n.Kind == yaml.ScalarNode && n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return s.spell(s.lineEnd(s.start(n))-1, n.Value)
	case n.Kind == yaml.ScalarNode:
		return s.spell(s.start(n), n.Value)
	case isBlock(n):
		return s.end(n.Content[len(n.Content)-1])
	}
	return min(s.skip(s.flowEnd(n), blanks+",")+1, len(s.text))
}

// flowEnd gives the offset after the last thing inside n's brackets.
func (s source) flowEnd(n *yaml.Node) int {
	if len(n.Content) == 0 {
		return min(s.start(n)+1, len(s.text))
	}
	return s.end(n.Content[len(n.Content)-1])
}

// spell follows an unquoted value through the text. Folding changes only blanks.
func (s source) spell(at int, value string) int {
	for _, word := range strings.Fields(value) {
		if found := strings.Index(s.text[at:], word); found >= 0 {
			at += found + len(word)
		}
	}
	return at
}

func (s source) closingQuote(open int) int {
	for at := open + 1; at < len(s.text); at++ {
		switch quote := s.text[open]; {
		case quote == '"' && s.text[at] == '\\', quote == '\'' && strings.HasPrefix(s.text[at:], "''"):
			at++
		case s.text[at] == quote:
			return at + 1
		}
	}
	return len(s.text)
}

func (s source) lineStart(at int) int { return strings.LastIndexByte(s.text[:at], '\n') + 1 }

// lineEnd gives the offset of the line after the one that holds at.
func (s source) lineEnd(at int) int {
	if found := strings.IndexByte(s.text[at:], '\n'); found >= 0 {
		return at + found + 1
	}
	return len(s.text)
}

func isBlock(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }
