package discovery

import (
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// Frontmatter is a file cut at its two --- lines. Both parts share the file's memory.
type Frontmatter struct {
	// YAML is the text between the two lines, and Body what follows them.
	YAML, Body string
	// Line and Offset say where YAML starts. Line is 0 without front matter.
	Line, Offset int
}

// ParseFrontmatter splits the content of file. A file without front matter is
// all body; front matter that is never closed is a problem.
func ParseFrontmatter(file, content string) (Frontmatter, plan.Problems) {
	text := strings.TrimPrefix(content, planfile.BOM)
	var front Frontmatter
	offset, number := len(content)-len(text), 0
	for line := range strings.Lines(text) {
		number++
		end := offset + len(line)
		isFence := strings.HasPrefix(line, "---") && strings.TrimSpace(line) == "---"
		switch {
		case isFence && front.Line == 0:
			front.Line, front.Offset = number+1, end
		case isFence:
			front.YAML, front.Body = content[front.Offset:offset], content[end:]
			return front, nil
		case front.Line == 0 && strings.HasPrefix(line, "---\r"):
			return Frontmatter{}, plan.Problems{plan.Errorf(file, number, "",
				"the lines end in a bare carriage return; save the file with LF or CRLF line ends")}
		case front.Line == 0 && strings.TrimSpace(line) != "":
			return Frontmatter{Body: text}, nil
		}
		offset = end
	}
	if front.Line == 0 {
		return Frontmatter{Body: text}, nil
	}
	return Frontmatter{}, plan.Problems{plan.Errorf(file, front.Line-1, "",
		"the front matter is never closed; add a line holding only --- after its last key")}
}

type valueKind uint8

const (
	nullValue valueKind = iota
	scalarValue
	listValue
	// otherValue is a mapping, a nested list, or a value with a YAML tag.
	otherValue
)

// entry is one top-level key of the front matter and its value.
type entry struct {
	key string
	// line is counted in the file, and at is the key's offset in the YAML.
	line, at int
	kind     valueKind
	text     string
	items    []string
}
