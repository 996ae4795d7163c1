package discovery

import (
	"iter"
	"strings"
)

// Heading is a markdown heading written with #.
type Heading struct {
	Level int
	Text  string
	// Start and End are the offsets of its line.
	Start, End int
}

// Headings lists the headings of markdown that are outside code fences.
func Headings(markdown string) iter.Seq[Heading] {
	return func(yield func(Heading) bool) {
		fence, end := "", 0
		for line := range strings.Lines(markdown) {
			end += len(line)
			text := strings.TrimSpace(line)
			switch {
			case fence != "":
				if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" {
					fence = ""
				}
			case strings.HasPrefix(line, "    "), strings.HasPrefix(line, "\t"):
			case strings.HasPrefix(text, "```"), strings.HasPrefix(text, "~~~"):
				if info := strings.TrimLeft(text, text[:1]); text[0] == '~' || !strings.Contains(info, "`") {
					fence = text[:len(text)-len(info)]
				}
			default:
				if level, title := heading(text); level > 0 && !yield(Heading{level, title, end - len(line), end}) {
					return
				}
			}
		}
	}
}

func heading(line string) (level int, text string) {
	text = strings.TrimLeft(line, "#")
	level = len(line) - len(text)
	if level == 0 || text == "" || text[0] != ' ' && text[0] != '\t' {
		return 0, ""
	}
	if open := strings.TrimRight(text, "#"); strings.HasSuffix(open, " ") {
		text = open
	}
	return level, strings.TrimSpace(text)
}

// Title gives the first level-one heading of markdown, or else fallback.
func Title(markdown, fallback string) string {
	for h := range Headings(markdown) {
		if h.Level == 1 && h.Text != "" {
			return h.Text
		}
	}
	return fallback
}
