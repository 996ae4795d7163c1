package config

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"pawl/internal/config/yamledit"
	"pawl/internal/plan"
	"pawl/internal/suggest"
)

// value binds one part of a Config to the way it is written in the file.
// Loading, get, set and the JSON Schema all work from it.
type value interface {
	// read stores n, which is neither null nor an alias.
	read(r *reader, field string, n *yaml.Node)
	// node gives what is stored, as YAML.
	node() *yaml.Node
	schema() *jsonschema.Schema
	// child gives the part that one word of a dotted key names.
	child(word string) (part, error)
}

// part is one step along a dotted key.
type part struct {
	value
	name, doc string
	// loose is true for pawl's own keys, whose spelling may vary, and false for
	// names that the user chose. indexed is true for a position in a list.
	loose, indexed bool
	// absent is true for an item or a name that the Config does not hold.
	absent bool
}

// reader gathers the problems of one pass over the file.
type reader struct {
	lines    map[string]int
	failed   map[string]bool
	problems plan.Problems
}

func (r *reader) read(v value, field string, line int, n *yaml.Node) {
	r.lines[field] = line
	n = yamledit.Target(n)
	if !yamledit.IsNull(n) {
		v.read(r, field, n)
	}
}

// fail reports the first error in a field; later ones would only follow from it.
func (r *reader) fail(field, format string, args ...any) {
	if !r.failed[field] {
		r.failed[field] = true
		r.report(plan.Error, r.line(field), field, format, args...)
	}
}

func (r *reader) warn(field, format string, args ...any) {
	r.report(plan.Warning, r.line(field), field, format, args...)
}

func (r *reader) report(severity plan.Severity, line int, field, format string, args ...any) {
	if strings.ContainsFunc(field, func(char rune) bool { return !strconv.IsPrint(char) }) {
		field = strconv.Quote(field)
	}
	r.problems.Addf(severity, FileName, line, field, format, args...)
}

// line gives where a field is written, or else the nearest field around it.
func (r *reader) line(field string) int {
	for {
		dot := strings.LastIndexByte(field, '.')
		if line, ok := r.lines[field]; ok || dot < 0 {
			return line
		}
		field = field[:dot]
	}
}

// entries reads each entry of a mapping once, into the part that v has for it.
func (r *reader) entries(v value, field string, n *yaml.Node, done func(part)) {
	seen := make(map[string]int, len(n.Content)/2)
	for _, entry := range yamledit.Pairs(n) {
		p, err := v.child(entry.Key.Value)
		first, repeated := seen[p.name]
		switch {
		case err != nil:
			r.report(plan.Error, entry.Key.Line, join(field, fmt.Sprintf("%.60s", entry.Key.Value)), "%v", err)
		case !repeated:
			seen[p.name] = entry.Key.Line
			r.read(p.value, join(field, p.name), entry.Key.Line, entry.Value)
			done(p)
		case !entry.Merged:
			r.report(plan.Error, entry.Key.Line, join(field, p.name),
				"is already set on line %d; keep one of the two", first)
		}
	}
}

func join(field, word string) string {
	if field == "" {
		return word
	}
	return field + "." + word
}

func index(field string, i int) string { return field + "." + strconv.Itoa(i) }

// sameKey reports whether two spellings differ only in case, "-" and "_".
func sameKey(a, b string) bool {
	bare := func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, "_", ""), "-", "") }
	return strings.EqualFold(bare(a), bare(b))
}

// Hint says what to write in place of an unknown word.
func Hint[S ~string](word S, known []S) string {
	const most = 30
	known = known[:min(len(known), most)]
	if closest, ok := suggest.Closest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	words := make([]string, len(known))
	for i, name := range known {
		words[i] = string(name)
	}
	return "use one of: " + strings.Join(words, ", ")
}
