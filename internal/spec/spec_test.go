package spec

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pawl/internal/event"
	"pawl/internal/source/markdown"
)

const sample = `# Shop

## Status

| Part | State | Owner |
|---|---|---|
| cart | open | web |
| tax | open | core |

## Completion

- [ ] Totals are exact
  to the cent
- [ ] Refunds work

## Changelog

- first
- second

---

## Open Questions

## Requirements

Prices include tax.

` + "```\n## Changelog\n- [ ] example\n```\n"

// edit makes each old, new replacement once.
func edit(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func TestSplit(t *testing.T) {
	appended := func(text string) []string { return []string{"- second\n", "- second\n" + text} }
	cases := map[string]struct{ allowed, other []string }{
		"nothing":             {},
		"cell":                {allowed: []string{"cart | open", "cart | done"}},
		"rows":                {allowed: []string{"| cart | open | web |\n", "", "core |\n", "core |\n| a\\|b | new | x |\n"}},
		"mark":                {allowed: []string{"[ ] Refunds", "[x] Refunds"}},
		"append":              {allowed: appended("- third\n\n```\n# code\n```\n")},
		"first question":      {allowed: []string{"## Open Questions\n", "## Open Questions\n\n- Why?\n"}},
		"requirement":         {appended("- third\n"), []string{"include", "exclude"}},
		"reworded item":       {other: []string{"[ ] Refunds work", "[x] Refunds exist"}},
		"reworded wrap":       {other: []string{"[ ] Totals", "[x] Totals", "cent", "euro"}},
		"rewritten history":   {appended("- third\n"), []string{"- first", "- 1st"}},
		"rewritten last line": {other: []string{"- second", "- 2nd"}},
		"deleted history":     {other: []string{"- first\n", ""}},
		"new column":          {other: []string{"Owner |", "Owner | Due |"}},
		"cell past the end":   {other: []string{"web |", "web | hidden |"}},
		"new section":         {other: appended("## Requirements\nNone.\n")},
		"subheading":          {other: appended("### Requirements\n")},
		"underlined heading":  {other: appended("\nRules\n=====\nNone.\n")},
		"html heading":        {other: appended("<h2>Rules</h2>\n")},
		"link definition":     {other: appended("\n[tax]: elsewhere.md\n")},
		"unclosed fence":      {other: appended("~~~\n")},
		"fence closed later":  {other: appended("```\n")},
		"unclosed comment":    {other: appended("<!--\n")},
		"inside a fence":      {other: []string{"[ ] example\n", "[x] example\n- more\n"}},
		"duplicate section":   {other: []string{"# Shop\n", "# Shop\n## Completion\n- [x] Refunds work\n"}},
	}
	forms := map[string]func(string) string{
		"clean":   func(s string) string { return s },
		"windows": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	}
	for name, c := range cases {
		for form, save := range forms {
			t.Run(name+"/"+form, func(t *testing.T) {
				before, after := []byte(save(sample)), edit(edit(sample, c.allowed...), c.other...)
				for _, saved := range []string{after, save(after)} {
					allowed, rest := Split(before, []byte(saved))
					if got, want := string(Apply(before, stored(t, allowed))), save(edit(sample, c.allowed...)); got != want {
						t.Errorf("applied:\n%s\nwant:\n%s", got, want)
					}
					if (rest == nil) != (c.other == nil) || rest != nil && string(rest) != save(edit(sample, c.other...)) {
						t.Errorf("rest:\n%s", rest)
					}
					if allowed.IsZero() != (c.allowed == nil) {
						t.Errorf("allowed = %+v", allowed)
					}
				}
			})
		}
	}
}

func stored(t *testing.T, edit event.SpecEdit) (read event.SpecEdit) {
	data, err := json.Marshal(edit)
	if err == nil {
		err = json.Unmarshal(data, &read)
	}
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestHasUpkeepSections(t *testing.T) {
	for content, want := range map[string]bool{
		sample: true, "\ufeff## open questions\r\n": true, "Status\n---\n": true,
		"```\n## Status\n```\n": false, "### Status\n": false, "> ## Status\n": false, "": false,
	} {
		if HasUpkeepSections([]byte(content)) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}

func TestAppendWithoutFinalLineEnd(t *testing.T) {
	before := []byte("## Changelog\n- a")
	allowed, rest := Split(before, []byte("## Changelog\n- a\n- b\n"))
	if got := string(Apply(before, allowed)); got != "## Changelog\n- a\n- b" || rest != nil {
		t.Errorf("got %q, rest %q", got, rest)
	}
}

func TestTextThatReadsDifferentlyAfterAnotherTaskIsQuoted(t *testing.T) {
	got := string(Apply([]byte("## Changelog\n- a\n\n## Rules\n"), event.SpecEdit{Changelog: "  ```\n  b\n```"}))
	if want := "## Changelog\n- a\n\n>       ```\n>       b\n>     ```\n\n## Rules\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestParallelEditsAllArriveInAnyOrder(t *testing.T) {
	changes := [][]string{
		{"cart | open", "cart | done"}, {"| web |", "| app |"}, {"core |\n", "core |\n| pay | new | x |\n"},
		{"[ ] Totals", "[x] Totals"}, {"[ ] Refunds", "[x] Refunds"},
		{"- second\n", "- second\n- third\n"}, {"- second\n", "- second\n- fourth\n"},
	}
	want := sample
	for _, change := range changes {
		want = edit(want, change...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		current := []byte(sample)
		for _, i := range random.Perm(len(changes)) {
			allowed, _ := Split([]byte(sample), []byte(edit(sample, changes[i]...)))
			current = Apply(current, allowed)
		}
		if got := edit(string(current), "- third\n- fourth", "- fourth\n- third"); got != want {
			t.Fatalf("got:\n%s", current)
		}
	}
}

func TestRandomEditsNeverChangeARequirement(t *testing.T) {
	pieces := []string{"```", "  ```", "~~~", "<!--", "-->", "## Changelog", "## Status", "# Top", "---", "===", "", "text", "- new", "| a | b | c |", "- [x] Refunds work"}
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		lines := strings.Split(sample, "\n")
		for range 1 + random.IntN(4) {
			at := random.IntN(len(lines))
			lines = slices.Replace(lines, at, at+random.IntN(2), pieces[random.IntN(len(pieces))])
		}
		checkRequirementsHold(t, sample, strings.Join(lines, "\n"))
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(sample, edit(sample, "- second\n", "- second\n- third\n", "[ ]", "[x]", "open", "done"))
	f.Add("## Status\na|b\n-|-\n1|2\n## Changelog", "## Status\na|b\n-|-\n3|4\n## Changelog\nx")
	f.Fuzz(checkRequirementsHold)
}

func checkRequirementsHold(t *testing.T, before, after string) {
	allowed, _ := Split([]byte(before), []byte(after))
	if got := Apply([]byte(before), allowed); !slices.Equal(requirements(got), requirements([]byte(before))) {
		t.Fatalf("before %q\nafter %q\napplied %q", before, after, got)
	}
	if same, rest := Split([]byte(before), []byte(before)); !same.IsZero() || rest != nil {
		t.Fatalf("%q differs from itself: %+v, %q", before, same, rest)
	}
}

// requirements lists how every line reads that no allowed edit may change.
func requirements(content []byte) (lines []string) {
	doc := markdown.Parse(content)
	rows, _ := statusTable(doc)
	log, questions := findSection(doc, changelog), findSection(doc, openQuestions)
	for i, line := range doc.Lines {
		if i >= rows.start+2 && i < rows.end || i >= log.start && i < log.end || i >= questions.start && i < questions.end {
			continue
		}
		if box, ok := line.Checkbox(); ok {
			line.Text = box.Text
		}
		lines = append(lines, fmt.Sprint(line.Level, line.Literal, line.Text))
	}
	return lines
}
