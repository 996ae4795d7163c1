package checklist

import (
	"slices"
	"strings"
	"testing"

	"pawl/internal/source/planfile"
	"pawl/internal/testkit/must"
)

// plainCase is a file, with "/" for its line ends, and how it must be read.
type plainCase struct{ lines, graph, warning string }

var prose = strings.Repeat("/Text.", 40)

func checkPlain(t *testing.T, path string, cases []plainCase) {
	t.Helper()
	for _, c := range cases {
		content := strings.NewReplacer("/", "\n", "⁄", "/").Replace(c.lines) + "\n"
		p, problems := Read(path, []byte(content))
		got := ""
		if p != nil {
			got = strings.TrimPrefix(graph(p), "checklist ")
			checkMarking(t, path, content)
		}
		if got != c.graph || !strings.Contains(problems.Error(), c.warning) || (c.warning == "") != (len(problems) == 0) {
			t.Errorf("%s\ngot %s, %v\nwant %s, %s", c.lines, got, problems, c.graph, c.warning)
		}
	}
}

func TestPlainPlans(t *testing.T) {
	checkPlain(t, "notes.md", []plainCase{
		{"## High Priority/- [ ] Export/- [ ] Log in/## Completed/- [x] Set up", "export log-in<export set-up!", ""},
		{"## Priorité 1/- [ ] A/## Priorité 2/- [ ] B", "a b<a", ""},
		{"### Step 1: A/- a/### Step 2: B/- b/## Success criteria/### Phase 1/- [ ] It starts",
			"step-1-a step-2-b<step-1-a", `"Success criteria" is left out`},
		{"## Vaihe 1: A/### Työ/Text./### Valmis/- [ ] a/## Vaihe 2: B/### Työ/Text./### Valmis/- [ ] b",
			"vaihe-1-a vaihe-2-b<vaihe-1-a", ""},
		{"### Phase 1/- [ ] CLI/- [ ] Help/## Future Enhancements (Post-MVP)/- [ ] Web", "phase-1", "it is for later"},
		{"## Low priority (nice to have)/- [ ] A/## P3: Nice-to-have/- [ ] B/## Nice to have (no priority)/- [ ] C",
			"a b<a", `"Nice to have (no priority)" is left out`},
		{"- [ ] A/**Later:**/- [ ] B", "a", `"Later" is left out`},
		{"- [ ] Fix it/- [v] List the feed/- [x] Add help", "fix-it add-help!", ":2: warning: this open checkbox"},
		{"### Phase 1: A/1. a/### Phase 2: B ✅/1. b/### Phase 3: Verification", "phase-1-a phase-2-b! phase-3-verification<phase-1-a", ""},
		{"## 第一阶段：甲/- a/## 第二阶段：乙/- b", "第一阶段-甲 第二阶段-乙<第一阶段-甲", ""},
		{"## Phase 1/### 1.1 A [HIGH PRIORITY]/- [ ] a/### 1.2 B/- [ ] b/## Phase 2/Text.", "1.1 1.2<1.1 phase-2<1.2", ""},
		{"## Phase 1/- [ ] 1. a/## Phase 2/- [ ] 1. b", "phase-1 phase-2<phase-1", ""},
		{"## Summary/### Phase 1/### Phase 2/## Work/### Phase 1 A/- [ ] a/### Phase 2 B", "phase-1-a phase-2-b<phase-1-a", ""},
		{"## Phase 1/- [ ] a/## Phase 2/- [ ] b/## Muuta/- [ ] c", "phase-1 phase-2<phase-1 muuta<phase-2", "pawl plan"},
		{"## Changes/### 1. a.go/Text./### 2. b.go/Text./## Verification/- [ ] It runs", "1 2<1", "a list of criteria"},
		{"## Steps/### Step 1/### Step 2/### To-dos/- [ ] A/- [ ] B", "a b<a", `no task covers "Step 1", "Step 2"`},
		{"# Plan/## Phase 1/a/## Phase 2/b/### To-dos/- [ ] A/- [ ] B", "a b<a", `no task covers "Phase 1", "Phase 2"`},
		{"# Phase 1/a/# Phase 2/## Part/b/### To-dos/- [ ] A/- [ ] B", "a b<a", `no task covers "Phase 1", "Phase 2"`},
		{"## Phase 1/### To-dos/- [ ] a/## Phase 2/### To-dos/- [ ] b", "phase-1 phase-2<phase-1", ""},
		{"## Success criteria/It starts./### To-dos/- [ ] A", "a", ""},
		{"## Parser/Mend it./**Done when:**/- [ ] a/## Printer/### Acceptance criteria/- [ ] b", "parser printer<parser", ""},
		{"# Story/## Tasks ⁄ Subtasks/- [ ] A/  - [ ] step/## Safety/- [ ] B", "a", `"Safety" is left out`},
		{"## Steps/1. Add **it**/   - detail/2. Test it ✅/3. Ship/## Verification/1. a/2. b", "add-it test-it! ship<add-it", ""},
		{"## 3. Work/### 3.1 Phase 1: A/### 3.2 Phase 2: B", "3.1 3.2<3.1", ""},
		{"## **Step 999**/## Step 1000", "step-999 step-1000<step-999", ""},
		{"## Changes/### Routing/Text./### 1. A/### 2. Validation", "1 2<1", `no task covers "Routing"`},
		{"## Done/- [x] A/## Pending/- B", "a!", `no task covers "Pending"`},
		{"## High priority/### 1. A/### 2. B", "1 2<1", ""},
		{"## Phase 1/- [ ] a/## Phase 2/Text./## Next steps/- [ ] B/- [ ] C", "phase-1 phase-2<phase-1 b<phase-2 c<b",
			"2 other tasks would be built"},
		{"## Step 1 (Completed - May)/## Step 2: NOT DONE", "step-1-completed-may! step-2-not-done", ""},
		{"## Step 1/### Part/Status: done/## Step 2/- status: done/## Step 3/**Status:** 🟢 Complete",
			"step-1 step-2<step-1 step-3!", ""},
		{"## Step 1 ✅/- [ ] a/## Step 2/- [x] b", "step-1 step-2!", "yet step-1 would be built"},
		{"## 🔧 Step 1/## ✅ Step 2", "step-1 step-2!", "because of its tick"},
		{"## Progress/| Phase 1 | Done |/## Phase 1/## Phase 2", "phase-1! phase-2", "takes phase-1 for done"},
		{"## Login flow/Text./## Step 1/## Step 2", "step-1 step-2<step-1", "`pawl plan notes.md`"},
		{"## Design" + prose + "/## Fields/- [ ] A", "a", "most of the file is other text"},
		{"## Design" + prose + "/## Testing/- [ ] It runs", "", ""},
		{"# Plan/**Status:** Completed./## Step 1/## Step 2", "step-1! step-2!", ":2: warning: because of this line"},
		{"---/epic: 3/status: 'Completed'/---/- [ ] A", "a", ":3: warning: this line speaks of"},
		{"---/Status: \"done\"/---/## Step 1/## Step 2", "step-1! step-2!", ":2: warning: because of this line"},
		{"---/status: draft/review:/  status: done/---/- [ ] A", "a", ""},
		{"# Plan - COMPLETED/## Step 1/## Step 2", "step-1! step-2!", ":1: warning: because of this line"},
		{"## Tasks/- [x] Phase 1: A/- [ ] **Phase 2**/## Phase 1/Text./## Phase 2/Text.", "phase-1! phase-2", ""},
		{"## Phases/- [ ] Phase 1/- [ ] Phase 2/## Phase 1/- [ ] a/## Phase 2/- [ ] b", "phase-1 phase-2<phase-1", ""},
		{"## Add the export/- [ ] a/- [ ] b/## Fix the login/- [ ] c", "add-the-export fix-the-login<add-the-export", ""},
		{"## Phase 1" + prose + "/## Phase 2/## Timeline/### Sprint 1/### Sprint 2", "phase-1 phase-2<phase-1",
			`no task covers "Sprint 1"`},
		{"## Feature 1" + prose + "/## Feature 2/## Implementation order/### Phase A/### Phase B",
			"feature-1 feature-2<feature-1", `no task covers "Phase A"`},
		{"## Fixes applied/### Fix 1/### Fix 2/## Steps/### Step 1/### Step 2", "step-1 step-2<step-1", ""},
		{"## In progress/### 1. A/- [ ] a/### 2. B/- [ ] b/### 3. C", "1 2<1 3<2", ""},
		{"## Stage 1/**狀態（Status）**: Fully implemented/## Stage 2", "stage-1! stage-2", ""},
		{"## Stage 3 notes/## Stage 2 notes", "", ""},
		{"## Changes/### 1. A/### 2. B/## Steps/1. a/2. b/3. c", "1 2<1", `no task covers "Steps"`},
		{"## Phase 1/### 1.1 A/### 1.2 B/### 1.3 List/- [ ] a/## Phase 2/### 2.1 C/### 2.2 List/- [ ] b",
			"phase-1 phase-2<phase-1", ""},
		{"## Step 1/## Step 2/## Anytime tasks/| A | B |", "step-1 step-2<step-1", `no task covers "Anytime tasks"`},
		{"## Server/- Add a route/- Remove the cache/## Client/- [ ] A", "a", `no task covers "Server"`},
		{"# Plan/- Add a route/- Remove the cache/## Old/- [x] A", "a!", `no task covers the list under "Plan"`},
		{"## Eins/- [ ] A/## Zwei/- B/## Drei/- [ ] C", "a c<a", `no task covers "Zwei"`},
		{"## Muut/| ☐ | B |/## Uudet/- [ ] A", "a", `no task covers "Muut"`},
		{"## Goals/- Add a route/- Remove the cache/## Stack/- Go/- SQL/## Step 1/## Step 2/## Notes/- Fix it/- Move it",
			"step-1 step-2<step-1", ""},
		{"## Step 1/## Step 2/## Result - DONE/## Step 3", "step-1 step-2<step-1 step-3<step-2", "yet step-1, step-2 would"},
		{"## Completed/- Phase 1/## Phase 1/## Phase 2", "phase-1 phase-2<phase-1", "yet phase-1 would"},
		{"# Plan/## Part A/Text./## Part B/Text.", "part-a part-b<part-a", ""},
		{"- [ ] A/  1.1. [ ] b/1.2. [ ] C", "a c<a", ""},
		{"## UI changes/Text./## Backend changes/### 1. A/### 2. B", "1 2<1", `no task covers "UI changes"`},
		{"## Files to create/### 1. A/### 2. B/## Files to modify/Text.", "1 2<1", `no task covers "Files to modify"`},
		{"## Action plan/### 1. A/### 2. B/## Rollback plan/Text./## Files to modify/Text.", "1 2<1", ""},
		{"## Setup/Install the SDK./## Step 1/## Step 2", "step-1 step-2<step-1", `no task covers "Setup"`},
		{"## Parts/### Client/Create it lazily./## Step 1/## Step 2", "step-1 step-2<step-1", ""},
		{"## Steps/1. A/2. B/## Cleanup/3. C", "a b<a c<b", ""},
		{"## Step 1/## Step 2/## Tests/- Add one for A", "step-1 step-2<step-1", `no task covers "Tests"`},
		{"## Option A/### Step 1/### Step 2/## Option B", "step-1 step-2<step-1", "one of several options"},
		{"- [ ] A/- [ ] ~~B~~", "a b<a", "yet b would be built"},
		{"## Now/- [ ] A/## Cancelled/- [ ] B", "a", `"Cancelled" is left out`},
		{"## Phase 1/- [x] a/- [x] b/## Phase 2/- [x] c/## Open issues/### High/- [ ] D/### Low/- [ ] E",
			"phase-1! phase-2! d e<d", ""},
		{"## 一、目标与约束/文字/## 二、实现顺序/1. 甲/2. 乙", "甲 乙<甲", ""},
		{"## Parts" + prose + "/## Delivery/### Phase 1/- [ ] a/### Phase 2/- [ ] b", "phase-1 phase-2<phase-1", ""},
		{"## Parts" + prose + "/## Implementation order/1. Add A/2. B", "add-a b<add-a", ""},
		{"## Parts/### L1 A/a/### L2 B/b/## Step 1/- [ ] a/## Step 2/- [ ] b", "step-1 step-2<step-1", ""},
		{"## Step 1/- [ ] a/## Step 2/- [ ] b/## Bug 1/a/## Bug 2/b", "step-1 step-2<step-1", `no task covers "Bug 1"`},
		{"## Phase 1/## Phase 2/## Next steps/1. Phase 1 now/2. Phase 2 in May", "phase-1 phase-2<phase-1", ""},
		{"## Phase 1/## Phase 2/## Next steps/1. Phase 3/2. Phase 4", "phase-1 phase-2<phase-1", "no task covers"},
		{"# Plan/Progress: ⬜ 2 remaining/## Step 1/## Step 2", "step-1 step-2<step-1", ""},
		{"## Client/### Step 1: Add the form/### Step 2: Test/## Server/### Step 1: Add the route/### Step 2: Test", "",
			"can be read two ways"},
		{"## How it works/### Step 1/### Step 2", "", ""},
		{"## 1. Overview/Text./## 2. Design/Text.", "", ""},
		{"## Options/### Option 1/### Option 2", "", ""},
		{"## Client/### Step 1: A/### Step 2: B/## Server/### Step 1: Other/### Step 2: D", "", "can be read two ways"},
		{"## Phase 1/- [ ] a/- [ ] b/## Phase 2/- [ ] c/## Upkeep/### Speed/- [ ] Add a cache",
			"phase-1 phase-2<phase-1 add-a-cache<phase-2", "1 other task would be built"},
		{"## Phase 1/a/## Phase 2/b/## Immediate Action Items/### 1. A/a/### 2. B/b", "phase-1 phase-2<phase-1",
			`no task covers "Immediate Action Items"`},
		{"## Roadmap/### Phase 1/### Phase 2/## Implementation steps/### Step 1/### Step 2", "step-1 step-2<step-1",
			`no task covers "Roadmap"`},
		{"## Phase 1/### Checkpoint 1/- [ ] a/### Checkpoint 2/- [ ] b", "checkpoint-1 checkpoint-2<checkpoint-1", ""},
		{"## 1. A/- [ ] a/## 2. B/- [ ] b/## 3. Goals & Success Criteria/- [ ] c", "1 2<1", "a list of criteria"},
		{"## 1. Tests/- [ ] a/## 2. Research & Validation/- [ ] b", "1 2<1", ""},
		{"## Phase 1/- [x] a/### Checkpoint A/- [ ] b/## Phase 2/- [ ] c/### Checkpoint B/- [ ] d", "phase-1 phase-2<phase-1", ""},
		{"- [x] **Task 1** — A/- [ ] **Task 2** — B", "kiro 1! 2", ""},
		{"- [ ] 1.1 Add it/- [ ] 1.A Try it/- [ ] 1.B Time it", "openspec 1.1 1.A<1.1 1.B<1.A", ""},
		{"## Steps/### T1 A/### T2 B", "t1-a t2-b<t1-a", ""},
		{"## Now/### 1. ✅ A/### 2. B/## Next/### 3. C", "1! 2 3<2", ""},
		{"## Phase 1/- [ ] a/## Phase 2/- [ ] b/## Completed/- [x] c", "phase-1 phase-2<phase-1", ""},
		{"## Phase 1/- [ ] a/## Phase 2/- [ ] b/## Execution order/- [ ] b", "phase-1 phase-2<phase-1", "is left out"},
		{"- [x] **Task 1**: A/- [ ] **Task E1**: B", "kiro 1! E1", ""},
		{"## Steps/### 1. A/### 2. Priority queue/### 3. C", "1 2<1 3<2", ""},
		{"## 1. High priority/- [ ] A/- [ ] B/## 2. Low priority/- [ ] C", "a b<a c<b", ""},
		{"Legend:/[x] done/## Tasks/- [ ] A", "a", ""},
		{"## Phase 1//    [x] Remember me/## Phase 2", "phase-1 phase-2<phase-1", ""},
		{"## [ ] A/- [x] a/## [ ] B", "a b<a", ""},
		{"# Plan/## Steps/### T1 A/### T2 B/## Verification/- [ ] c", "t1-a t2-b<t1-a", "a list of criteria"},
		{"## Status legend/- [x] Done/- [ ] Todo/## Map legend/- [ ] A", "a", "it is a legend"},
		{"- [ ] A/## Found on the way/- [ ] TBD", "a", ":3: warning: this open checkbox"},
		{"## High/### BUG-1/- [ ] a/### BUG-2/## Low/### UI-1/### UI-2", "bug-1 bug-2<bug-1 ui-1<bug-2 ui-2<ui-1", ""},
		{"# Plans/## Plan 1/## Plan 2/### Changes/#### 1. a/#### 2. b", "plan-1 plan-2<plan-1", "are read as the tasks"},
		{"## Root cause/### Bug 1/### Bug 2/## Steps/1. A/2. B", "a b<a", ""},
		{"## File list/- [ ] A/## Testing/- [ ] B", "a b<a", "are read as the tasks"},
		{"## 修改/### 1. 甲/### 2. 乙/## 實作步驟/1. 丙/2. 丁", "1 2<1", `no task covers "實作步驟"`},
		{"[ ] A/[-] B/Art:/[x] C", "a b<a c!", ""},
		{"## Now/### [ ] A/1. a/### [x] B/## Completed/- [x] C", "a b! c!", ""},
		{"## Phase 1/- [x] a/## Phase 2/- [x] b/## Left/### Phase 3/c/### Phase 4/d", "phase-1! phase-2! phase-3 phase-4<phase-3", ""},
		{"## Phase 1" + prose + "/## Phase 2/## Files to modify/### Phase 1/### Phase 2", "phase-1 phase-2<phase-1", ""},
		{"## Run 1/- [ ] a/## Run 2: Validation/- [ ] b", "run-1 run-2-validation<run-1", ""},
		{"## Slice A/## Slice B1a: Cache", "slice-a slice-b1a-cache<slice-a", ""},
		{"## Design" + prose + "/## Implementation checklist/- [ ] A", "a", ""},
		{"# Plan/## Safety/### 1. A/### 2. B/## Speed/### 3. C/## Implementation order/**Phase 1**/a/**Phase 2**/b",
			"1 2<1 3<2", "pawl plan"},
		{"## Phase 1/- [ ] a/## Phase 2/- [ ] b/## Prerequisites/### Keys/- [ ] Add c", "phase-1 phase-2<phase-1", "is left out"},
		{"## T1 A/状态：DONE/## T2 B/状态：TODO", "speckit T1! T2", ""},
	})
}

func TestProgressToldInWords(t *testing.T) {
	const phases, open = "/## Phase 1/## Phase 2", "phase-1 phase-2<phase-1"
	checkPlain(t, "notes.md", []plainCase{
		{"## Progress/- **Phase 1 – A**: 100%/- **Phase 2 – B**: 60%" + phases, "phase-1! phase-2", "takes phase-1 for"},
		{"## Status/- M1 (A): completed with warnings/## M1 - A/## M2 - B", "m1-a! m2-b", "takes m1-a for done"},
		{"## Phase 1 [100%]/## Phase 2 [60%]", "phase-1-100! phase-2-60", ""},
		{"## Phase 1: Coverage (100%)/## Phase 2: Auto-complete", "phase-1-coverage-100 phase-2-auto-complete<phase-1-coverage-100", ""},
		{"## Phase 1 (done in May)/## Phase 2", "phase-1-done-in-may phase-2<phase-1-done-in-may", "yet phase-1-done-in-may"},
		{"## Order/| Phase 2 | Phase 0 (done) |" + phases, open, "yet phase-2 would be built"},
		{"## Progress/| Phase 1 | Done |/## ❌ Phase 1/## Phase 2", open, "yet phase-1 would be built"},
		{"# Plan/Status: Done/## Phase 1/## Phase 2/Status: pending", open, "would be built"},
		{"# Plan/Status: Complete (ready for implementation)" + phases, open, ""},
		{"## Dates/- Phase 1: done by Friday" + phases, open, ""},
		{"## Progress/| Phase | Name | Status |/| 1 | A | done |/| 2 | B | |" + phases, "phase-1! phase-2", "takes phase-1 for"},
		{"## Phase 1/### Step 1.1 ✅/### Step 1.2 ✅/## Phase 2/### Step 2.1 ✅/### Step 2.2", "phase-1! phase-2", ""},
		{"## Phase 1/- [DONE] a/- [DONE] b/## Phase 2/- [DONE] c/- d", "phase-1! phase-2", ""},
		{"## Phase 1/- ✅ a/- b ✅/## Phase 2", open, "yet phase-1 would be built"},
		{"## Phase 1/**Completed:** 2026-01-26/## Phase 2", "phase-1! phase-2", ""},
		{"## Completed phases/### Phase 1/## To be completed/### Phase 2", "phase-1! phase-2", ""},
		{"## Archive completed orders/### Phase 1/### Phase 2", open, ""},
		{"## Completed/### Phase 1/Status: Blocked/### Phase 2 (in progress)", "phase-1 phase-2-in-progress<phase-1", "yet"},
		{"## Phase 1/Needs:/- Review (done)/- ~~SQLite~~ Postgres/## Phase 2", open, ""},
		{"## Phase 1/### Step 1.1 ✅/### Migration/## Phase 2", open, ""},
		{"## Phase 1/### Step 1.1/Status: Done/## Phase 2", "phase-1! phase-2", ""},
		{"## Phase 1/- Done 2026-01-26: schema/- Migration/## Phase 2", open, ""},
		{"## Phase 1/### Step 1.1 ✅/### Step 1.2: Context/## Phase 2", open, ""},
		{"## State/Phases 1 and 2 are complete." + phases, open, ":2: warning: this line speaks of"},
		{"## What was done/Text." + phases, open, ":1: warning: this line speaks of"},
		{"## Release/Ship once all phases are complete." + phases, open, ""},
		{"## Scope/- Phase 1 ✅" + phases, open, "yet phase-1 would be built"},
		{"# Plan/Status: ✅ Ready" + phases, open, ""},
		{"## Phase 1/**Status:** ✅ Ready to implement/## Phase 2/Status: ✅ Approved, not started", open, ""},
		{"## Phase 1/Status: ✅ Done, review ✅ approved/## Phase 2/Status: ✅ Planned for May", "phase-1! phase-2", ""},
		{"## Scope/- Phase 1 ✅/## Phase 1 [ ]/## Phase 2", open, "tick the checkbox in its heading"},
		{"### Task 1: ✅ Validate/Status: Not started/### Task 2: B", "ralphex 1 2<1", "set its status to done"},
		{"## Phase 1 ✅ Planned/## Phase 2/Status: ✅ Merged", "phase-1-planned phase-2!", ""},
		{"# Plan/Status: Done (phase 1)" + phases, open, "would be built"},
		{"# Plan/## Old parser/Status: Done" + phases, open, "would be built"},
		{"# Plan/Status: Done/## Phase 1/- [ ] a/## Phase 2/- [ ] b", open, "would be built"},
	})
}

func TestABuilderGetsAllOfItsText(t *testing.T) {
	const phase = "## Phase 1: A\n### Work\nCreate a.\n### Done when\n- [ ] it compiles"
	p := read(t, phase+"\n## Phase 2: B\n- [ ] b\n## Design\n"+strings.Repeat("A detail. ", 30))
	if task := p.Tasks[0]; task.Body != phase || !slices.Equal(task.Docs, []string{"tasks.md"}) {
		t.Errorf("got %q and %q", task.Body, task.Docs)
	}
}

func TestBuildersAreSentToWhatNoTaskHolds(t *testing.T) {
	const tasks = "# Plan\nWhy.\n## Phase 1\nHow.\n### Task 1: A\n- [ ] a\n## Phase 2\nHow.\n### Task 2: B\n- [ ] b\n"
	must.Equal(t, len(read(t, tasks).Tasks[0].Docs), 0)
	must.Equal(t, len(read(t, tasks+"## Notes\nLeave old.go alone.\n").Tasks[0].Docs), 1)
}

func TestTaskHeadingsAreCheckedLikeAnyOthers(t *testing.T) {
	_, problems := Read("plan.md", []byte("## Phase 1\nSet up.\n## Phase 2\n### Task 1: A\n### Task 2: B\n"))
	must.Equal(t, problems.Error(), `plan.md:1: warning: no task covers "Phase 1"; `+
		"if that is wrong, `pawl plan plan.md` has the planner make the tasks")
}

func TestAParentsOwnWorkGoesToItsFirstOptionalTest(t *testing.T) {
	p := read(t, "- [ ] 1. Add it\n  - in a.go\n- [ ]* 1.1 Test it\n- [ ]* 1.2 Fuzz it\n")
	must.Equal(t, planfile.WithoutContext(p.Tasks[0].Body), "- [ ] 1. Add it\n  - in a.go\n- [ ]* 1.1 Test it")
	must.Equal(t, planfile.WithoutContext(p.Tasks[1].Body), "- [ ]* 1.2 Fuzz it")
}

func TestAToDoListNamesItsTopicsWithoutCheckboxes(t *testing.T) {
	_, problems := Read("TODO.md", []byte("## Map\n- Zoom\n## Engine\n- [ ] Tune\n## Notes\n- Slow\n"))
	must.Equal(t, problems.Error(), `TODO.md:1: warning: no task covers "Map"; `+
		"if that is wrong, `pawl plan TODO.md` has the planner make the tasks")
}

func TestAFenceInsideAnother(t *testing.T) {
	for _, inner := range []string{"```bash\nmake\n```", "Run:\n\n```\nmake\n```"} {
		step := "```markdown\n" + inner + "\n\n### Task 9: An example\n```\n"
		p := read(t, "### Task 1: A\n"+step+"### Task 2: B\n"+step+"### Task 3: C\n")
		if got := graph(p); got != "ralphex 1 2<1 3<2" {
			t.Errorf("%q gives %s", inner, got)
		}
	}
}

func TestChecksFromSteps(t *testing.T) {
	for steps, want := range map[string][]string{
		"Run: `a`\nExpected: FAIL\n\nRun: `a`\nExpected: PASS":         {"a"},
		"Run: `a`\nExpected: PASS\n\nRun: `a`\nExpected: FAIL":         nil,
		"**Run:**\n```bash\na\nb\n```\n\n**Expected:** no errors":      {"a", "b"},
		"运行：`a`\n预期：全部通过":                                              {"a"},
		"Run `a` and see that it passes.":                              nil,
		"Run: `a`\nThen look.\nExpected: PASS":                         nil,
		"Run: `a`\nExpected: PASS for x, FAIL for y":                   nil,
		"Run: `a | tail -5`\nExpected: PASS":                           nil,
		"Run: `grep -r old .`\nExpected: no errors":                    nil,
		"Run: `cd /Users/me/app && a`\nExpected: PASS":                 nil,
		"Run: `npm install`\nExpected: success":                        nil,
		"Run: `go run .`\nExpected: starts successfully":               nil,
		"Run: `a`\nExpected: PASS after Task 5":                        nil,
		"Run: `a $MY_ROOT`\nExpected: PASS":                            nil,
		"Run: `mise run upload:board`\nExpected: success":              nil,
		"```\nchmod +x a\n./a\n```\nExpected: PASS":                    {"./a"},
		"```\na\ndocker compose up -d\nb\n```\nExpected: PASS":         {"a"},
		"Run: `a`\nExpected: PASS. The loop starts and is not tested.": {"a"},
		"Run: `a`\nExpected: Compiles. The tests do not pass.":         nil,
		"Run: `uv run python manage.py migrate`\nExpected: no errors":  nil,
		"Run: `make db-seed`\nExpected: no errors":                     nil,
		"Run: `make update-db`\nExpected: no errors":                   nil,
		"Run: `timeout 5 curl -f $PWD`\nExpected: success":             nil,
		"Run: `URL=http://10.0.0.2 a`\nExpected: PASS":                 nil,
		"Run: `cargo test --release src/my-login.rs`\nExpected: PASS":  {"cargo test --release src/my-login.rs"},
		"Run: `git push`\nExpected: succeeds":                          nil,
		"Run: `npm run db:push`\nExpected: success":                    nil,
	} {
		if got := read(t, "### Task 1: A\n- [ ] Step\n\n"+steps+"\n").Tasks[0].Checks; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", steps, got, want)
		}
	}
}
