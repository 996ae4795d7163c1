package discovery

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// entries lists the keys in the order written.
func (f Frontmatter) entries(file string) ([]entry, plan.Problems) {
	nodes, problems := planfile.ParseYAMLMapping(file, f.YAML, f.Line)
	var entries []entry
	cursor := cursor{text: f.YAML, line: 1, column: 1}
	for i := 0; i+1 < len(nodes); i += 2 {
		key, value := nodes[i], nodes[i+1]
		e := entry{key: key.Value, line: f.Line + key.Line - 1, at: cursor.seek(key)}
		switch {
		// YAML takes the ! of a negated shell command for a tag, and drops it.
		case strings.HasPrefix(f.YAML[cursor.seek(value):], "!"):
			e.kind = otherValue
		case value.Tag == "!!null":
		case value.Kind == yaml.ScalarNode:
			e.kind, e.text = scalarValue, value.Value
		default:
			e.kind = otherValue
			if items, ok := planfile.YAMLScalars(value); ok {
				e.kind, e.items = listValue, items
			}
		}
		entries = append(entries, e)
	}
	return entries, problems
}

// cursor turns the parser's lines and columns, taken in order, into offsets.
type cursor struct {
	text                 string
	offset, line, column int
}

func (c *cursor) seek(n *yaml.Node) int {
	for c.offset < len(c.text) && (c.line < n.Line || c.line == n.Line && c.column < n.Column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		if strings.HasPrefix(c.text[c.offset:], "\r\n") {
			size++
		}
		c.offset, c.column = c.offset+size, c.column+1
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) {
			c.line, c.column = c.line+1, 1
		}
	}
	return c.offset
}
