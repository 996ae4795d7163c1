package source

import (
	"slices"
	"strings"
	"testing"

	"pawl/internal/plan"
	"pawl/internal/testkit/must"
)

const (
	cursorPlan = `---
overview: First: greet
todos:
  - id: a
    content: Phase 1: say hello
    status: "in_progress" # soon
  - id: b
    content: Say goodbye
---
# Greeting

Be polite.
`
	beadsIssues = `{"id":"b-1","title":"Epic","description":"The whole.","status":"open","issue_type":"epic","updated_at":"2029-01-01T00:00:00Z","dependencies":[{"depends_on_id":"b-3","type":"blocks"}]}
{"id":"b-1.1","title":"Part","status":"open","priority":2,"dependencies":[{"depends_on_id":"b-1","type":"parent-child"}]}
{"id":"b-2","title":"After","status":"open","priority":2,"dependencies":[{"depends_on_id":"b-1","type":"blocks"},{"depends_on_id":"b-3","type":"related"}]}
{"id":"b-3","title":"Before","status":"In-Progress","priority":1}
{"id":"b-4","title":"Gone","status":"tombstone"}
`
	gsdPlan = `<objective>Greet.</objective>
<task type="auto">
  <name>Task 1: Say hello</name>
  <files>a/hello.go</files>
  <action>Return <b> if a < b.</action>
  <verify><automated>go vet ./... &amp;&amp; go test ./...</automated></verify>
</task>
<task type="checkpoint:human-verify"><what-built>A page</what-built><how-to-verify>Look</how-to-verify></task>
<output>Write the summary.</output>
`
)

func TestCursor(t *testing.T) {
	p := everyFormat.load(t, "x/a.plan.md")
	must.Equal(t, outline(p)+" "+p.Tasks[0].Title, "a b<a Phase 1: say hello")
	holds(t, p.Tasks[1].Body, "Say goodbye", "Be polite.")
	want := strings.NewReplacer("in_progress", "completed", "- id: b", "- status: completed\n    id: b").Replace(cursorPlan)
	must.Equal(t, everyFormat.record(t, p, finishAll(p)...)[p.Path], want)

	p, problems := Load(files{"p.md": "---\ntodos:\n- {id: a, content: A, status: cancelled}\n" +
		"- {id: b, content: B, dependencies: [a]}\n- {id: c, content: C}\n---\n"}.fs(), "p.md", Options{})
	must.Equal(t, outline(p), "c")
	holds(t, problems.Error(), "p.md:3: warning: status: task a is left out", "task b is left out: it depends on task a")
	dropped := files{".cursor/plans/p.md": "---\ntodos:\n- {id: a, content: A, status: cancelled}\n---\n"}
	must.Equal(t, Find(dropped.fs()), []Found{{Path: ".cursor/plans/p.md", Format: "cursor", Broken: true}})
	must.Equal(t, outline(files{"p.md": "---\ntodos: []\n---\n- [ ] A\n"}.load(t, "p.md")), "a")
}

func TestBeads(t *testing.T) {
	p := everyFormat.load(t, "x/issues.jsonl")
	must.Equal(t, outline(p), "b-3 b-1.1<b-3 b-2")
	must.Equal(t, p.Tasks[2].After, []plan.SetID{"b-1"})
	holds(t, p.Tasks[1].Body, "The whole.")
	const now = `"2030-01-02T03:02:00Z"`
	want := strings.NewReplacer(
		`"open","issue_type"`, `"closed","issue_type"`, `"2029-01-01T00:00:00Z"`, now,
		`"b-3","type":"blocks"}]`, `"b-3","type":"blocks"}],"closed_at":`+now,
		`"Part","status":"open"`, `"Part","status":"closed"`,
		`"parent-child"}]`, `"parent-child"}],"updated_at":`+now+`,"closed_at":`+now).Replace(beadsIssues)
	must.Equal(t, everyFormat.record(t, p, plan.Progress{Task: "b-1.1", Finished: minute(2)})[p.Path], want)

	deferred := files{"issues.jsonl": strings.Replace(beadsIssues, `"Part","status":"open"`, `"Part","status":"deferred"`, 1)}
	p, problems := Load(deferred.fs(), "issues.jsonl", Options{})
	must.Equal(t, outline(p), "b-3")
	holds(t, problems.Error(), "task b-2 is left out: it depends on task b-1.1")
	_, problems = Load(files{"issues.jsonl": beadsIssues + "<<<<<<< HEAD\n"}.fs(), "issues.jsonl", Options{})
	holds(t, problems.Error(), "issues.jsonl:6: error")
}

func TestBacklog(t *testing.T) {
	const first = "x/backlog/tasks/task-1 - One.md"
	p := everyFormat.load(t, "x/backlog")
	must.Equal(t, p.Path+" "+outline(p), "x/backlog/tasks TASK-2 TASK-1<TASK-2 TASK-1.1<TASK-2")
	must.Equal(t, p.Tasks[1].After, []plan.SetID{"TASK-1"})
	finished := everyFormat.record(t, p, finishAll(p)...)
	must.Equal(t, finished[first], strings.NewReplacer("Läuft", "Fertig", "[ ] #1", "[x] #1").Replace(everyFormat[first]))
	must.Equal(t, outline(finished.load(t, first)), "TASK-1*")
	_, problems := Load(everyFormat.fs(), first, Options{})
	holds(t, problems.Error(), "depends on TASK-2, which is open")
}

func TestAPlanWithAnIDIsNoBacklogTask(t *testing.T) {
	const file = "plans/PLAN-7-export.md"
	p := files{file: "---\nid: PLAN-7\nstatus: draft\n---\n## Step 1\n## Step 2\n"}.load(t, file)
	must.Equal(t, outline(p), "step-1 step-2<step-1")
}

func TestFrontMatterThatRunsIntoAHeading(t *testing.T) {
	const file, task = "backlog/tasks/task-1.md", "---\nid: task-1\nstatus: To Do\n---## Description\nText.\n"
	backlog := files{file: task}
	p := backlog.load(t, "backlog")
	holds(t, p.Tasks[0].Body, "\n## Description")
	must.Equal(t, backlog.record(t, p, finishAll(p)...)[file], strings.Replace(task, "To Do", "Done", 1))
}

func TestBrokenFrontMatterIsNamed(t *testing.T) {
	const task = "---\nid: task-1\nstatus: To Do\n---\n- [ ] #1 It works\n"
	for file, content := range map[string]string{"a.plan.md": cursorPlan, "backlog/tasks/task-1.md": task} {
		for cause, broken := range map[string]string{
			"bare carriage return": strings.ReplaceAll(content, "\n", "\r"),
			"never closed":         strings.Replace(content, "\n---", "", 1),
		} {
			_, problems := Load(files{file: broken}.fs(), strings.TrimSuffix(file, "/task-1.md"), Options{})
			holds(t, problems.Error(), file+":1: error", cause)
		}
	}
}

func TestGSD(t *testing.T) {
	const file = "x/phases/2-b/2-01-PLAN.md"
	p := everyFormat.load(t, "x/phases")
	must.Equal(t, outline(p), "2-01/1 2-01/2<2-01/1 10-01/1")
	hello, look := p.Tasks[0], p.Tasks[1]
	must.Equal(t, p.Tasks[2].After, []plan.SetID{"2-01"})
	must.Equal(t, [][]string{hello.Checks, hello.Files}, [][]string{{"go vet ./... && go test ./..."}, {"a/hello.go"}})
	must.Equal(t, look.Stop && look.Title == "A page · Look", true)
	holds(t, hello.Body, "Return <b> if a < b.", "Greet.")
	must.Equal(t, strings.Contains(hello.Body, "Write the summary"), false)

	half := everyFormat.record(t, p, finishAll(p)[0])
	must.Equal(t, half[file], strings.Replace(gsdPlan, `"auto"`, `"auto" status="done"`, 1))
	whole := half.record(t, p, finishAll(p)[1])
	must.Equal(t, whole[file], gsdPlan)
	holds(t, whole["x/phases/2-b/2-01-SUMMARY.md"], "completed: 2030-01-02", "- Say hello")
}

func TestGSDPlansWithoutTheirPhasesNumber(t *testing.T) {
	const task = "<task><name>A</name><action>a</action></task>\n"
	f := files{"phases/01-a/PLAN.md": task, "phases/02-b/01-PLAN.md": task, "phases/02-c/01-PLAN.md": task}
	p := f.load(t, "phases")
	must.Equal(t, outline(p), "01/1 02-01/1 02-c-02-01/1")
	finished := f.record(t, p, finishAll(p)...)
	holds(t, finished["phases/01-a/SUMMARY.md"], "- A")
	holds(t, finished["phases/02-c/01-SUMMARY.md"], "- A")
}

func TestGSDTaskThatShowsAnother(t *testing.T) {
	const text = "<task>\n<name>A</name><action>Write:\n<task>\nan example\n</task>\n</action>\n</task>\n<task>\n<name>B</name>"
	p := files{"1-PLAN.md": text + "</task>"}.load(t, "1-PLAN.md")
	must.Equal(t, outline(p), "1/1 1/2<1/1")
	holds(t, p.Tasks[0].Body, "an example\n</task>\n</action>")
	_, problems := Load(files{"1-PLAN.md": text}.fs(), "1-PLAN.md", Options{})
	holds(t, problems.Error(), "1-PLAN.md:8: error: this <task> is not closed")
}

func TestTextTooLongToRepeatIsLeftInItsFile(t *testing.T) {
	long := strings.Repeat("word ", 10_000)
	for name, content := range map[string]string{
		"1-PLAN.md":    strings.Replace(gsdPlan, "Greet.", long, 1),
		"issues.jsonl": strings.Replace(beadsIssues, "The whole.", long, 1),
		"a.plan.md":    cursorPlan + long,
	} {
		task := files{name: content}.load(t, name).Tasks[1]
		if len(task.Body) > len(long) || !slices.Contains(task.Docs, name) {
			t.Errorf("%s: a body of %d bytes, and the documents %q", name, len(task.Body), task.Docs)
		}
	}
}

func TestGSDTakesNoCheckFromProse(t *testing.T) {
	for verify, want := range map[string]string{
		"npm test":                                        "npm test",
		"`make` succeeds, `make test` passes":             "make|make test",
		"\n    ```sh\n    make a\n    make b\n    ```\n":  "make a|make b",
		"<automated>MISSING - write it first</automated>": "",
		"npm run build succeeds.":                         "",
		"`go test` fails":                                 "",
		"`src/a.go` compiles":                             "",
		"test the login with a browser":                   "",
		"cd web\nnpm test":                                "",
		"npm run dev":                                     "",
	} {
		f := files{"1-PLAN.md": "<task>\n<verify>" + verify + "</verify>\n</task>"}
		must.Match(t, verify, strings.Join(f.load(t, "1-PLAN.md").Tasks[0].Checks, "|"), want)
	}
}
