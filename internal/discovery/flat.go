package discovery

import (
	"strings"
	"unicode"
)

// flatEntries reads the front matter that nearly every file has: one key a
// line, with a simple value or list. It is some twenty times quicker than the
// YAML parser, to which it leaves anything else. A fuzz test holds the two equal.
func (f Frontmatter) flatEntries() ([]entry, bool) {
	entries := make([]entry, 0, 6)
	number, end, listIndent := f.Line-1, 0, -1
	expectsItems := false
	for line := range strings.Lines(f.YAML) {
		at := end
		number, end = number+1, end+len(line)
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' && !unicode.IsPrint(r) }) {
			return nil, false
		}
		text := strings.TrimLeft(line, " ")
		if text == "" || text[0] == '#' {
			continue
		}
		if item, isItem := strings.CutPrefix(text, "- "); isItem {
			indent := len(line) - len(text)
			value, ok := flatValue(item)
			if !ok || value.kind != scalarValue || !expectsItems || listIndent >= 0 && indent != listIndent {
				return nil, false
			}
			list := &entries[len(entries)-1]
			list.kind, list.items, listIndent = listValue, append(list.items, value.text), indent
			continue
		}
		key, rest, found := strings.Cut(line, ":")
		e, ok := flatValue(rest)
		if !found || !ok || !isWord(key) || rest != "" && rest[0] != ' ' {
			return nil, false
		}
		e.key, e.line, e.at = key, number, at
		entries, expectsItems, listIndent = append(entries, e), isBlank(rest), -1
	}
	return entries, true
}

// flatValue reads a value that ends with its line.
func flatValue(s string) (entry, bool) {
	if isBlank(s) {
		return entry{}, true
	}
	s = strings.TrimLeft(s, " ")
	switch s[0] {
	case '"', '\'':
		text, rest, closed := strings.Cut(s[1:], s[:1])
		return entry{kind: scalarValue, text: text}, closed && isBlank(rest) && !strings.Contains(text, `\`)
	case '[':
		list, rest, closed := strings.Cut(s[1:], "]")
		items, ok := flatItems(list)
		return entry{kind: listValue, items: items}, ok && closed && isBlank(rest)
	}
	s, _, _ = strings.Cut(s, " #")
	if s = strings.TrimRight(s, " "); isNull(s) {
		return entry{}, true
	}
	isPlain := isWord(s[:1]) || s[0] == '.' || s[0] == '/'
	return entry{kind: scalarValue, text: s}, isPlain && !strings.Contains(s, ": ") && !strings.HasSuffix(s, ":")
}

func flatItems(list string) ([]string, bool) {
	if strings.Trim(list, " ") == "" {
		return nil, true
	}
	items := strings.Split(list, ",")
	for i, item := range items {
		item = strings.Trim(item, " ")
		if len(item) > 2 && item[0] == '"' && item[len(item)-1] == '"' {
			item = item[1 : len(item)-1]
		}
		if !isWord(item) || isNull(item) {
			return nil, false
		}
		items[i] = item
	}
	return items, true
}

// isBlank reports whether the rest of a line holds at most a comment.
func isBlank(rest string) bool {
	text := strings.TrimLeft(rest, " ")
	return text == "" || text[0] == '#' && text != rest
}

func isNull(s string) bool { return s == "null" || s == "Null" || s == "NULL" || s == "~" }

// isWord reports whether s is a name or path with no meaning to YAML.
func isWord(s string) bool {
	const longestKey = 1000
	for i := range len(s) {
		c := s[i]
		isAlphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
		if !isAlphanumeric && (i == 0 || c != '-' && c != '.' && c != '/') {
			return false
		}
	}
	return s != "" && len(s) < longestKey
}
