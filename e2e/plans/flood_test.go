package plans_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
)

func TestAFloodOfMistakesGivesTheFirstAndACount(t *testing.T) {
	t.Parallel()
	const mistakes, rest = 5000, "and 4950 more"
	many := func(format string) string {
		var text strings.Builder
		for i := range mistakes {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	long := strings.Repeat("x", 20_000)
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	const unit, task = "plan/a/IMPLEMENTATION_PLAN.md", "plan/a/01-a.md"
	const front = "---\ntask: 1\nstatus: pending\nbackpressure: make\n"
	for name, c := range map[string]struct {
		files      files
		plan, want string
	}{
		"unknown keys":       {files{"pawl.yaml": many("key%d: 1\n")}, "plan", rest},
		"tags":               {files{"pawl.yaml": many("key%d: ! x\n")}, "plan", rest},
		"aliased settings":   {files{"pawl.yaml": bomb}, "plan", "aliases expand"},
		"front matter":       {files{task: front + many("task: %d\n") + "---\n# A\n"}, "plan", rest},
		"aliased task":       {files{task: front + bomb + "---\n# A\n"}, "plan", "aliases"},
		"dependencies":       {files{"plan/pawl-deps.yaml": "version: 1\ndepends_on:\n" + many("  t%d: []\n")}, "plan", rest},
		"aliased dependency": {files{"plan/pawl-deps.yaml": bomb}, "plan", "aliases"},
		"one id":             {files{"t.md": "- [ ] T001 A\n" + many("- [ ] T001 Again %d\n")}, "t.md", "more in this file"},
		"a long id":          {files{"t.json": `{"tasks": [{"id": "` + long + `", "dependencies": [` + many(`%d,`) + `""]}]}`}, "t.json", rest},
	} {
		all := files{unit: "---\nunit: a\n---\n", task: front + "---\n# A\n"}
		maps.Copy(all, c.files)
		output := harness.New(t, all).Pawl(2, "validate", c.plan)
		if len(output) > 150_000 || !strings.Contains(output, c.want) {
			t.Errorf("%s: want %q in a short report, got %d bytes:\n%.500s", name, c.want, len(output), output)
		}
	}
}
