package source

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pawl/internal/source/queue"
	"pawl/internal/testkit/must"
)

// TestRealPlans reads plans from other projects, which are not part of this one.
func TestRealPlans(t *testing.T) {
	const dir = "../../../shared/plan-formats/"
	table, err := os.ReadFile(dir + "EXPECTED.tsv")
	if err != nil {
		t.Skip("the sample plans are absent:", err)
	}
	marks := regexp.MustCompile(`\[[ xX~-]\]|"status": "[a-z-]+"|"passes": \w+`)
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		name := cells[0]
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile(dir + name)
			must.Equal(t, err, nil)
			f := files{name: string(content)}
			for _, entry := range regexp.MustCompile(`"task": "(.+?)"`).FindAllStringSubmatch(f[name], -1) {
				f[path.Join(path.Dir(name), entry[1])] = "# Task: supplied\n"
			}
			p, problems := Load(f.fs(), name, Options{})
			if p == nil && strings.HasPrefix(cells[3], "off-format") {
				holds(t, problems.Error(), "`pawl plan`")
				return
			} else if p == nil {
				t.Fatal(problems)
			}
			open, total := count(p.Tasks)
			must.Equal(t, fmt.Sprint(total, total-open), cells[1]+" "+cells[2])

			after := f.record(t, p, finishAll(p)...)
			finished := after.load(t, name)
			must.Equal(t, []int{len(finished.Tasks), len(finishAll(finished))}, []int{len(p.Tasks), 0})
			unmarked := func(text string) []string {
				if p.Format == queue.Format { // Entries move, so only the set of words stays.
					return slices.Sorted(strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \n,[]", r) }))
				}
				return marks.Split(text, -1)
			}
			must.Equal(t, unmarked(after[name]), unmarked(f[name]))
		})
	}
}
