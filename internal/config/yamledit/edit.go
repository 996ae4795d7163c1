package yamledit

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ErrUnsafe says that an edit would have changed more than its own value.
var ErrUnsafe = errors.New(
	"cannot be changed without touching other keys, as when an anchor shares it; edit the file by hand")

// Put gives text with value at path, or with nothing there if value is nil. The
// caller has made sure that text's aliases are safe to expand.
func Put(text string, path []Step, value *yaml.Node) (string, error) {
	body, hasMark := strings.CutPrefix(text, "\uFEFF")
	newline, added := "\n", ""
	if strings.Contains(body, "\r\n") {
		newline = "\r\n"
	}
	if body != "" && !strings.HasSuffix(body, "\n") {
		added = newline
	}
	edited, err := newSource(body+added, newline).put(path, value)
	if err != nil {
		return "", err
	}
	edited = strings.TrimSuffix(edited, added)
	if hasMark {
		edited = "\uFEFF" + edited
	}
	return edited, nil
}

// put reads its own result back, so that no layout can make an edit go wrong unseen.
func (s source) put(path []Step, value *yaml.Node) (string, error) {
	top, err := parse(s.text)
	if err != nil {
		return "", err
	}
	if old := LookUp(top, path); (old == nil) == (value == nil) && meaning(old) == meaning(value) {
		return s.text, nil
	}
	want, err := with(top, path, value)
	if err != nil {
		return "", err
	}
	edited := s.text + s.eol(lines(want, 0))
	if !IsNull(top) {
		edited = s.descend(place{top: true}, top, want, path)
	}
	if got, err := parse(edited); err != nil || meaning(got) != meaning(want) {
		return "", ErrUnsafe
	}
	return edited, nil
}

func parse(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	return document.Content[0], nil
}

// place says what surrounds a node.
type place struct {
	// key is nil for an item of a list and for the top.
	key             *yaml.Node
	top, inBrackets bool
}

// descend follows path as far as the text spells it out, and edits there.
func (s source) descend(at place, old, want *yaml.Node, path []Step) string {
	if len(path) == 0 || old.Kind != want.Kind {
		return s.replace(at, old, want)
	}
	step, inside := path[0], place{inBrackets: !isBlock(old)}
	if step.Matches == nil {
		if len(old.Content) != len(want.Content) || step.Index >= len(old.Content) {
			return s.replace(at, old, want)
		}
		return s.descend(inside, old.Content[step.Index], want.Content[step.Index], path[1:])
	}
	entries, wanted := Pairs(old), LookUp(want, path[:1])
	switch found := step.find(entries); {
	case wanted == nil && found >= 0 && isBlock(old) && s.startsLine(entries[found].Key):
		return s.splice(s.lineStart(s.start(entries[found].Key)), s.lineEnd(s.end(entries[found].Value)), "")
	case wanted == nil:
		return s.replace(at, old, want)
	case found < 0 || entries[found].Merged:
		return s.add(at, old, Text(step.Key), wanted)
	default:
		inside.key = entries[found].Key
		return s.descend(inside, entries[found].Value, wanted, path[1:])
	}
}

func (s source) startsLine(n *yaml.Node) bool {
	return strings.TrimSpace(s.text[s.lineStart(s.start(n)):s.start(n)]) == ""
}

// add writes a new last entry of a mapping.
func (s source) add(at place, mapping, key, value *yaml.Node) string {
	if !isBlock(mapping) {
		entry := Inline(key) + ": " + Inline(value)
		if len(mapping.Content) > 0 {
			entry = ", " + entry
		}
		return s.splice(s.flowEnd(mapping), s.flowEnd(mapping), entry)
	}
	end := s.lineEnd(s.end(mapping))
	if at.top && s.skip(end, blanks) == len(s.text) {
		end = len(s.text)
	}
	entry := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, value}}
	return s.splice(end, end, lines(entry, mapping.Content[0].Column-1))
}

// replace writes want where old is.
func (s source) replace(at place, old, want *yaml.Node) string {
	if isBlock(old) && old.Kind == yaml.SequenceNode && want.Kind == yaml.SequenceNode && len(want.Content) > 0 {
		return s.replaceItems(old, want)
	}
	if want.Tag == "!!str" && old.Kind == yaml.ScalarNode {
		want = &yaml.Node{Kind: want.Kind, Tag: want.Tag, Value: want.Value, Style: old.Style}
	}
	from, to, text := s.start(old), s.end(old), oneLine(want)
	if at.inBrackets {
		text = Inline(want)
	}
	if at.key != nil && !at.inBrackets && (isBlock(old) || from == to) {
		// What follows the key's colon is rewritten, on as many lines as it needs.
		from, text = s.spell(s.end(at.key), ":"), " "+text
		to = max(from, to)
		if want.Kind == yaml.MappingNode && len(want.Content) > 0 || len(text) > shortLine && len(want.Content) > 0 {
			text = "\n" + strings.TrimSuffix(lines(want, at.key.Column+1), "\n")
			if !isBlock(old) {
				from = len(strings.TrimRight(s.text[:s.lineEnd(from)], "\r\n"))
				to = from
			}
		}
	} else if from == to && !strings.HasSuffix(s.text[:from], " ") {
		text = " " + text
	}
	line := s.lineStart(from)
	return s.text[:line] + s.eol(s.commentsWithin(old, line, from, to)) + s.text[line:from] + s.eol(text) + s.text[to:]
}

// commentsWithin gives the comments that replacing a span would lose, as lines
// to put above it.
func (s source) commentsWithin(old *yaml.Node, line, from, to int) string {
	indent := s.text[line : len(s.text)-len(strings.TrimLeft(s.text[line:], " "))]
	var kept strings.Builder
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		from = s.collect(&kept, indent, from, min(s.start(n), to))
		if len(n.Content) == 0 {
			from = max(from, s.end(n))
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	visit(old)
	s.collect(&kept, indent, from, to)
	return kept.String()
}

// collect writes out the comments in a stretch that holds no value.
func (s source) collect(kept *strings.Builder, indent string, from, to int) int {
	to = max(from, to)
	for line := range strings.Lines(s.text[from:to]) {
		if _, comment, ok := strings.Cut(line, "#"); ok {
			kept.WriteString(indent + "#" + strings.TrimRight(comment, "\r\n") + "\n")
		}
	}
	return to
}

// replaceItems rewrites a list of dashes. An item that stays keeps its lines and
// comments, and one that is edited in place keeps its comments.
func (s source) replaceItems(old, want *yaml.Node) string {
	dash := s.start(old)
	bounds := []int{s.lineStart(dash)}
	unused := map[string][]int{}
	for i, item := range old.Content {
		bounds = append(bounds, max(bounds[i], s.lineEnd(s.end(item))))
		unused[meaning(item)] = append(unused[meaning(item)], i)
	}
	origin, stays := slices.Repeat([]int{-1}, len(want.Content)), map[int]bool{}
	for i, item := range want.Content {
		if same := unused[meaning(item)]; len(same) > 0 {
			origin[i], stays[same[0]], unused[meaning(item)] = same[0], true, same[1:]
		}
	}
	var out strings.Builder
	for i, item := range want.Content {
		switch {
		case origin[i] >= 0:
			out.WriteString(s.text[bounds[origin[i]]:bounds[origin[i]+1]])
		case i < len(old.Content) && !stays[i] && s.isWord(old.Content[i], bounds[i], bounds[i+1]):
			before, after := s.text[bounds[i]:s.start(old.Content[i])], s.text[s.end(old.Content[i]):bounds[i+1]]
			out.WriteString(before + oneLine(item) + after)
		default:
			alone := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}
			out.WriteString(s.eol(lines(alone, dash-bounds[0])))
		}
	}
	return s.text[:bounds[0]] + out.String() + s.text[bounds[len(old.Content)]:]
}

// isWord reports whether n is written as one piece, between from and to.
func (s source) isWord(n *yaml.Node, from, to int) bool {
	return !isBlock(n) && from <= s.start(n) && s.start(n) < s.end(n) && s.end(n) <= to
}

func (s source) splice(from, to int, text string) string {
	return s.text[:from] + s.eol(text) + s.text[to:]
}

// eol gives new text the line endings of the file.
func (s source) eol(text string) string { return strings.ReplaceAll(text, "\n", s.newline) }
