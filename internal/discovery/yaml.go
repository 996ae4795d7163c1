package discovery

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"pawl/internal/plan"
)

// ParseMapping gives the keys and values, in turn, of YAML that starts on line
// firstLine of file. It refuses aliases, which can make a small file enormous.
func ParseMapping(file, text string, firstLine int) ([]*yaml.Node, plan.Problems) {
	fail := func(line int, format string, args ...any) ([]*yaml.Node, plan.Problems) {
		return nil, plan.Problems{plan.Errorf(file, firstLine+line-1, "", format, args...)}
	}
	var doc, next yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&doc)
	if err == nil {
		err = decoder.Decode(&next)
	}
	if err == nil {
		return fail(next.Line, "a second YAML document starts here; remove the marker")
	}
	if !errors.Is(err, io.EOF) {
		line, cause := splitYAMLError(err)
		return fail(line, "bad YAML: %s; write `key: value`, indent with spaces, and put a value that holds punctuation in quotes", cause)
	}
	if len(doc.Content) == 0 || doc.Content[0].Tag == "!!null" {
		return nil, nil
	}
	root := doc.Content[0]
	if root.Kind != yaml.MappingNode {
		return fail(root.Line, "bad YAML: there are no keys; write one `key: value` a line, with a space after the colon")
	}
	for queue := []*yaml.Node{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
		if n := queue[0]; n.Kind == yaml.AliasNode {
			return fail(n.Line, "YAML aliases such as *%s are not read; write the value out", n.Value)
		}
	}
	return root.Content, nil
}

// splitYAMLError takes the line out of the parser's message, its only place.
func splitYAMLError(err error) (line int, cause string) {
	cause = strings.TrimPrefix(err.Error(), "yaml: ")
	number, rest, _ := strings.Cut(strings.TrimPrefix(cause, "line "), ": ")
	if line, err := strconv.Atoi(number); err == nil {
		return line, rest
	}
	return 1, cause
}

func (f Frontmatter) yamlEntries(file string) ([]entry, plan.Problems) {
	nodes, problems := ParseMapping(file, f.YAML, f.Line)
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
			if items, ok := Scalars(value); ok {
				e.kind, e.items = listValue, items
			}
		}
		entries = append(entries, e)
	}
	return entries, problems
}

// Scalars gives the items of a YAML list that holds nothing but plain values.
func Scalars(list *yaml.Node) ([]string, bool) {
	var items []string
	for _, item := range list.Content {
		if item.Kind != yaml.ScalarNode {
			return nil, false
		}
		if item.Tag != "!!null" {
			items = append(items, item.Value)
		}
	}
	return items, list.Kind == yaml.SequenceNode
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
