package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestParseReadsEverySavedFormAlike(t *testing.T) {
	const file = "---\nkey: v\n---\n# One\n\nTwo\n---\n- a\n  ```Go x\n  # no\n  ```\n<!-- a -->\n<!--\n# no\n-->\n<details>\n### Three\n##\n~~~\n# no"
	for _, content := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), strings.ReplaceAll(file, "\n", "\r"), strings.ReplaceAll(file, "One", "O\r\x1bne")} {
		doc := Parse([]byte(content))
		var headings []string
		for i, line := range doc.Lines {
			if line.Level > 0 {
				headings = append(headings, fmt.Sprintf("%d:%d:%s", i, line.Level, line.Title))
			}
		}
		if want := []string{"3:1:One", "5:2:Two", "16:3:Three", "17:2:"}; !slices.Equal(headings, want) {
			t.Errorf("headings = %q", headings)
		}
		want := []Block{{8, 10, "```", "go", true}, {11, 11, "<!--", "", true}, {12, 14, "<!--", "", true}, {18, 19, "~~~", "", false}}
		if !slices.Equal(doc.Blocks, want) {
			t.Errorf("blocks = %v", doc.Blocks)
		}
		if string(doc.Bytes()) != content {
			t.Errorf("bytes changed: %q", doc.Bytes())
		}
	}
}

func TestCheckbox(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] a": " ", "  * [X] a": "X", "12. [x] a": "x", "-[] a": " ", "+ [~] a": "~",
		"- [P] a": "", "- [x](link)": "", "- [](link)": "", "[ ] a": "", "- [ ": "", "-": "",
	} {
		if box, ok := (Line{Text: text}).Checkbox(); ok != (want != "") || ok && box != (Checkbox{want, "a"}) {
			t.Errorf("%q: got %+v, %v", text, box, ok)
		}
	}
}
