package agent

import (
	"bytes"
	"encoding/json"
	"strings"
)

// ObjectFinder keeps the last JSON object that had its lines to itself, on one
// line or pretty-printed. Its memory is bounded and its zero value is ready.
type ObjectFinder struct {
	last  []byte
	open  []byte // the lines of an object that is not closed yet
	depth int
	// broken is true if an object began after the last, and came to nothing.
	broken bool
}

// LastObject returns the last JSON object in a model's text, or nil. If the last
// is malformed, an earlier one does not stand in: that may be a mere quotation.
func LastObject(text string) []byte {
	var finder ObjectFinder
	for line := range strings.Lines(text) {
		finder.Line([]byte(line))
	}
	if finder.broken {
		return nil
	}
	return finder.Last()
}

// Last returns the last complete object, or nil.
func (f *ObjectFinder) Last() []byte { return f.last }

// Line takes the next line of output.
func (f *ObjectFinder) Line(line []byte) {
	line = bytes.TrimPrefix(bytes.TrimSpace(line), []byte("```json"))
	line = bytes.Trim(line, "` \t\uFEFF")
	if len(line) == 0 {
		return
	}
	if !f.continuedBy(line) {
		f.open, f.depth = f.open[:0], 0
		if line[0] != '{' {
			return
		}
		f.broken = true
	}
	f.open = append(f.open, line...)
	f.depth += nesting(line)
	if f.depth > 0 {
		return
	}
	if json.Valid(f.open) {
		f.last, f.broken = bytes.Clone(f.open), false
	}
	f.open = f.open[:0]
}

// continuedBy tells more of the open object from prose, and from a new object
// that follows a stray brace.
func (f *ObjectFinder) continuedBy(line []byte) bool {
	if len(f.open) == 0 || len(f.open) > maxReplyBytes {
		return false
	}
	if bytes.ContainsAny(line[:1], `"}[],:`) {
		return true
	}
	return line[0] == '{' && bytes.ContainsAny(f.open[len(f.open)-1:], "[,:")
}

// nesting counts the braces that a line opens, less those that it closes.
func nesting(line []byte) (depth int) {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && c == '{':
			depth++
		case !quoted && c == '}':
			depth--
		}
	}
	return depth
}
