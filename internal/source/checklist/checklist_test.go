package checklist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/plan"
)

// graph writes a done task as id!, and an open one as id<what it waits for.
func graph(p *plan.Plan) string {
	g := plan.NewGraph(p.Tasks, p.Sets)
	words := []string{string(p.Format)}
	for i, task := range p.Tasks {
		var deps []string
		for _, dep := range g.TaskDeps(plan.Node(i)) {
			deps = append(deps, string(p.Tasks[dep].ID))
		}
		slices.Sort(deps)
		word := strings.TrimSuffix(string(task.ID)+"<"+strings.Join(deps, ","), "<")
		if task.Done {
			word += "!"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

var dialects = map[string]struct{ content, graph string }{
	"spec kit": {`# Tasks
## Phase 1
- [ ] T001 Start
- [X] T002 Done already
- [ ] T003 [P] [US1] Model in src/a.go
- [ ] **T004** [US1] [P] View in src/b.go
- [ ] T004a [P] More in ` + "`src/a.go`" + `
- [ ] T005 [P] Glue (depends on T004)
## Phase 2
- [ ] T010 [P] Polish
- [P] tasks = different files
`, "speckit T001 T002! T003<T001 T004<T001 T004a<T001,T003 T005<T001,T004 T010<T003,T004,T004a,T005"},
	"spec kit headings": {"## `T1` A\n- **Depends on**: —\n- [ ] a\n## T2: B\n**Depends on:** T1\n**Status:** done\n" +
		"## T3 C [P]\nDepends on: T2\n**Status:** in progress\n## T4 D\nDepends on: none\n- [ ] d\n## T5 E\nDepends on: T1-T4\n- [ ] e\n",
		"speckit T1 T2! T3<T1 T4 T5<T1,T3,T4"},
	"kiro": {"- [x] 1. Parent\n- [x] 1.1 A\n  - [ ]* 1.2 B\n- [ ] 2. Parent\n  - [-] 2.9 (P) C\n  - [~] 2.10* (P) D\n- [ ] 3. Checkpoint\n",
		"kiro 1.1! 1.2 2.9<1.2 2.10<1.2 3<2.10,2.9"},
	"kiro waves": {"- [ ] 1. P\n  - [ ] 1.1 A\n  - [ ] 1.2 B\n  - [ ] 1.10 C\n- [ ] 2. Checkpoint\n- [ ] 3. P\n  - [ ] 3.1 D\n  - [ ] 3.2 E\n\n## Task Dependency Graph\n" +
		"```json\n" + `{"waves":[{"wave":2,"tasks":["1.2",1.10]},{"wave":1,"tasks":["1.1","3.1"]},{"wave":3,"tasks":["3.2"]}]}` + "\n```\n",
		"kiro 1.1 1.2<1.1,3.1 1.10<1.1,3.1 2<1.10,1.2 3.1 3.2<2"},
	"openspec":                 {"## 0. After T001\n- [x] 0.1 A\n## 1. Next\n* [ ] 1.1 B\n  * [~] 1.1.1 C\n* [ ] 1.2 D\n", "openspec 0.1! 1.1.1 1.2<1.1.1"},
	"parents that end in zero": {"- [ ] 1.0 P\n  - [ ] 1.1 A\n- [ ] 2.0 B\n", "openspec 1.1 2.0<1.1"},
	"ralphex": {"# Plan\n### Task format: short\n### Task 1: A\n- [x] a\n- [ ] explain `[ ]`\n### Task 1.5: B\n- [x] 1. a\n### Notes\n  - [ ] 2. b\n### Iteration 1: C\nProse only.\n## End\n",
		"ralphex 1! 1.5 iteration-1<1.5"},
	"headings": {"# Plan\n- [ ] Loose\n## Tasks\n### 1. A\n- [x] a\n### 2. B\n- [ ] a\n- [ ] b\n### Wrap up\n- [x] c\n", "checklist loose 1! 2<loose wrap-up!"},
	"flat": {"## To do\n- [ ] Add 計画\n  - [ ] step\n- [x] 2.0 release notes\n- [ ] 3 retries\n1. [ ] 3 retries",
		"checklist add-計画 2-0-release-notes! 3-retries<add-計画 3-retries-2<3-retries"},
}

func read(t *testing.T, content string) *plan.Plan {
	t.Helper()
	p, problems := Read("tasks.md", []byte(content))
	if p == nil || len(problems) > 0 {
		t.Fatalf("plan %v, problems: %v", p, problems)
	}
	return p
}

func TestDialects(t *testing.T) {
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	for name, c := range dialects {
		t.Run(name, func(t *testing.T) {
			p := read(t, c.content)
			if got := graph(p); got != c.graph {
				t.Errorf("got  %s\nwant %s", got, c.graph)
			}
			for _, saved := range []string{windows(c.content), strings.ReplaceAll(c.content, "] ", "]\r\a\x1b[0m\u00a0")} {
				if diff := cmp.Diff(p, read(t, saved)); diff != "" {
					t.Error(diff)
				}
			}
			if windows(checkMarking(t, "tasks.md", c.content)) != checkMarking(t, "tasks.md", windows(c.content)) {
				t.Error("a Windows file is not written back in its own form")
			}
		})
	}
}

// checkMarking ticks the first tasks one by one, then all, and gives the result.
func checkMarking(t *testing.T, path, content string) string {
	t.Helper()
	p, _ := Read(path, []byte(content))
	var ids []plan.TaskID
	for i, task := range p.Tasks {
		if ids = append(ids, task.ID); i > 20 && i < len(p.Tasks)-1 {
			continue
		}
		marked, err := Mark(path, []byte(content), ids)
		if again, _ := Mark(path, marked, ids); err != nil || string(again) != string(marked) {
			t.Fatalf("marking %v twice differs: %v\n%q", ids, err, again)
		}
		after, _ := Read(path, marked)
		if after == nil || !slices.EqualFunc(p.Tasks, after.Tasks, func(a, b plan.Task) bool {
			return a.ID == b.ID && a.Title == b.Title && b.Done == (a.Done || slices.Contains(ids, a.ID))
		}) {
			t.Fatalf("after marking %v:\n%q", ids, marked)
		}
		content = string(marked)
	}
	return content
}

func TestMark(t *testing.T) {
	for _, c := range []struct{ content, ids, want string }{
		{"- [ ] T1 a\n  - [ ] step\n- [ ] T2 b", "T1", "- [X] T1 a\n  - [X] step\n- [ ] T2 b"},
		{"- [ ] 1. p\n- [-] 1.1 a\n- [ ]* 1.2 b\n", "1.1", "- [ ] 1. p\n- [x] 1.1 a\n- [ ]* 1.2 b\n"},
		{"- [ ] 1. p\n- [x] 1.1 q\n- [ ] 1.1.1 a\n- [ ] 1.2 b\n", "1.2 1.1.1", "- [x] 1. p\n- [x] 1.1 q\n- [x] 1.1.1 a\n- [x] 1.2 b\n"},
		{"### Task 1: a\n- [ ] b\n```\n- [ ] c\n```\n- [X] d\n", "1", "### Task 1: a\n- [X] b\n```\n- [ ] c\n```\n- [X] d\n"},
		{"\x1b[1m- [ ] a\n", "a", "\x1b[1m- [x] a\n"},
		{"### Task 1: a\ntext\n", "1", "### Task 1: a\n- [x] Done\n\ntext\n"},
		{"### Task 1: a\nStatus: begun in a.go\n", "1", "### Task 1: a\n- [x] Done\n\nStatus: begun in a.go\n"},
		{"### Task 1: a\n**状态：** pending\n", "1", "### Task 1: a\n**状态：** done\n"},
		{"## T1: a\n- Estado: activo\n- [ ] b\n", "T1", "## T1: a\n- Estado: activo\n- [X] b\n"},
		{"## Steps\n| 1 | A |\n| 2 | B |\n", "a", "## Steps\n| 1 ✅ | A |\n| 2 | B |\n"},
		{"## T1: a\n**Status:** to do\r\n", "T1", "## T1: a\n**Status:** done\r\n"},
	} {
		if got, err := Mark("tasks.md", []byte(c.content), mentions(c.ids)); err != nil || string(got) != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
	if _, err := Mark("tasks.md", []byte("- [ ] T1 a"), []plan.TaskID{"T2"}); err == nil {
		t.Error("an unknown task was marked")
	}
}

func TestTaskFields(t *testing.T) {
	p := read(t, "# Shop\nSell things.\n## Phase 1\nGoal: carts.\n- [ ] 1. Parent\n  - shared\n  - [ ] 1.1 (P) Add ./a/b.go:7, c.md, ctx.err\n    - detail\n  - [ ] 1.2 Other\n## Phase 2\n- [ ] 2. Last\n")
	want := plan.Task{
		ID: "1.1", Title: "Add ./a/b.go:7, c.md, ctx.err", Group: "Phase 1", Files: []string{"a/b.go", "c.md"}, File: "tasks.md", Line: 7, ByOrder: true,
		Body: "  - [ ] 1.1 (P) Add ./a/b.go:7, c.md, ctx.err\n    - detail\n\nThe task above is part of tasks.md. For context only, that plan says:\n\n" +
			"# Shop\nSell things.\n\n## Phase 1\nGoal: carts.\n\n- [ ] 1. Parent\n  - shared",
	}
	if diff := cmp.Diff(want, p.Tasks[0]); diff != "" {
		t.Error(diff)
	}
}

func TestValidationCommands(t *testing.T) {
	for section, want := range map[string][]string{
		"- `a` (see `b`)\n- In `web`: `c`\n\n---":             {"a", "c"},
		"Run `these`:\n```sh\n# all\na \\\n  -v # x\nb\n```":  {"a -v", "b"},
		"```bash\ncd web\na && b\nc || d\n```":                {"cd web && a && b && { c || d\n}"},
		"```sh\nnode -e '\n# a\nb'\nc\n```":                   {"node -e '\n# a\nb'\nc"},
		"```sh\na\ntest $? = 1\n```":                          {"a\ntest $? = 1"},
		"```sh\nserve &\nb\n```":                              {"serve &\nb"},
		"```console\n$ a\nok\n```":                            {"a"},
		"```\nfor x in 1; do\n  a\ndone\n```\n```go\nno\n```": {"set -e\nfor x in 1; do\n  a\ndone"},
	} {
		p := read(t, "## Validation Commands\n"+section+"\n### Task 1: A\n- [ ] `not this`\n")
		if got := p.Tasks[0].Checks; !slices.Equal(got, want) || p.Tasks[0].Group != "" {
			t.Errorf("%q: got %q in group %q", section, got, p.Tasks[0].Group)
		}
	}
}

func TestProblems(t *testing.T) {
	for content, want := range map[string]string{
		"# Notes\n- a\n```\n- [ ] example\n```\n":                       "",
		"- [ ] T1 a\n```\n- [ ] T2 b\n":                                 "tasks.md:2: error: this code fence is not closed, which hides the task on line 3",
		"```sh\n### Task 1: a\n```sh\nx\n```\n### Task 2: b\n":          "tasks.md:1: error: this code fence is not closed",
		"```\n- [ ] a\n```\nx\n```\n":                                   "tasks.md:1: error: this code fence is not closed",
		"<!--\n- [ ] a\n":                                               "tasks.md:1: error: this comment is not closed",
		"- [x] T1 a\n- [x] T2 b\n## Finally\n- [ ] a\n- [ ] b\n- [ ] c": "tasks.md:4: warning: 3 open checkboxes",
		"- [x] 1. a\n  - [ ] left\n":                                    "tasks.md:2: warning: this open checkbox",
		"- [ ] 1.1 a\n- [WIP] 1.2 b\n":                                  "tasks.md:2: warning: this open checkbox",
		"- [ ] a\n```md\n- [ ] b\n```\n":                                "tasks.md:3: warning: this open checkbox",
		"- [-] 1.1 a\n":                                                 "tasks.md:1: warning: task 1.1 is marked [-]",
		"- [ ] 1. a\n```\n{\"waves\": [}\n```\n":                        "tasks.md:2: warning: the waves cannot be read",
		"- [ ] 1. a\n```\n{\"waves\": [{\"tasks\": [9]}]}\n```\n":       `tasks.md:2: warning: the waves name "9"`,
		"## Validation Commands\n- make\n### Task 1: a\n":               "tasks.md:2: warning: this line is not run",
	} {
		p, problems := Read("tasks.md", []byte(content))
		if len(problems) != min(len(want), 1) || !strings.HasPrefix(problems.Error(), want) || (p != nil) != strings.Contains(want, "warning") {
			t.Errorf("%q: got %v", content, problems)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range dialects {
		f.Add(c.content)
	}
	f.Add("## Validation Commands\n- `a`\n```\ncd a\nb\n```\n### Task 1: a\n")
	f.Fuzz(func(t *testing.T, content string) {
		p, _ := Read("tasks.md", []byte(content))
		if p == nil {
			return
		}
		seen := map[plan.TaskID]bool{}
		for _, task := range p.Tasks {
			if task.ID == "" || task.Title == "" {
				t.Fatalf("unnamed task: %+v", task)
			}
			if seen[task.ID] {
				return // the caller refuses this plan
			}
			seen[task.ID] = true
		}
		checkMarking(t, "tasks.md", content)
	})
}

func BenchmarkRead(b *testing.B) {
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i+1, i)
		}
		return text.String()
	}
	for _, n := range []int{10_000, 100_000} {
		for _, c := range []struct{ name, content string }{
			{"speckit", repeat(n/2, "- [ ] T%[1]d [P] Add src/m%[2]d.go\n  - detail\n- [ ] T%[1]da [P] Test src/m%[2]d_test.go\n")},
			{"speckit-headings", repeat(n, "## T%d Add\nDepends on: T%d\n- [ ] works\n")},
			{"kiro", repeat(n/2, "- [ ] %[1]d. Part\n  - [ ] %[1]d.1 Add\n    - _Requirements: 1_\n  - [ ]* %[1]d.2 Test\n") +
				"```json\n{\"waves\":[" + repeat(n/2, `{"id":%[2]d,"tasks":["%[1]d.1","%[1]d.2"]},`) + "{}]}\n```\n"},
			{"openspec", repeat(n/2, "## %[1]d. Part\n- [ ] %[1]d.1 Add\n- [ ] %[1]d.2 Test\n")},
			{"ralphex", repeat(n, "### Task %d: Add %d\n\n- [ ] write\n- [ ] test\n\n")},
			{"plain", repeat(n, "- [ ] Add part %d after %d\n")},
		} {
			content := []byte("# Plan\n\n" + strings.Repeat("An overview. ", 40) + "\n\n" + c.content)
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				for b.Loop() {
					if p, _ := Read("tasks.md", content); len(p.Tasks) != n {
						b.Fatalf("read %d tasks", len(p.Tasks))
					}
				}
			})
		}
	}
}
