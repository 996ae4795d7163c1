package rank

import (
	"fmt"
	"path"
	"strings"

	"pawl/internal/source/markdown"
)

const (
	maxHeadings     = 12
	maxHeadingRunes = 120
)

// headings gives a document's first headings. reStructuredText underlines them
// as markdown may, but with more kinds of mark.
func headings(file string, content []byte) []string {
	lines, restructured := markdown.Parse(content).Lines, strings.EqualFold(path.Ext(file), ".rst")
	found := []string{}
	for i := 0; i < len(lines) && len(found) < maxHeadings; i++ {
		title := lines[i].Title
		if restructured {
			title = ""
			if i+1 < len(lines) && underline(lines[i+1].Text) && !underline(lines[i].Text) {
				title = strings.TrimSpace(lines[i].Text)
			}
		}
		if title != "" {
			found = append(found, fmt.Sprintf("%.*s", maxHeadingRunes, title))
		}
	}
	return found
}

func underline(text string) bool {
	return len(text) > 2 && strings.ContainsAny(text[:1], `=-~^"*+#`) && strings.Trim(text, text[:1]) == ""
}
