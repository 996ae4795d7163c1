package checklist

import (
	"math/rand/v2"
	"testing"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
	"pawl/internal/testkit/must"
)

func TestToDoFilesWithoutCheckboxes(t *testing.T) {
	checkPlain(t, "TODO.md", []plainCase{
		{"# TODO/* A//* B/  * detail/* ~~C~~", "a b<a c!", ""},
		{"- A/- B (done)/- C ✅", "a b-done! c!", ""},
		{"Todo/====/ - A:/   - detail/ - B", "a b<a", ""},
		{"Next:/* A/Some ideas:/* B", "a", `"Some ideas:" is left out`},
		{"## Completed/1. A/## Current state/- It runs/## What remains/1. B/- detail/2. C", "a! b c<b", ""},
		{"## Server/- Add A/## Client/- Fix B", "add-a fix-b<add-a", ""},
		{"## Server/- A/## Client/- B", "a b<a", `the items from "A" on are read as the tasks`},
		{"## Docs/- Add A/## Routing/Text./Text./Text./Text./1. It is old/2. It is slow", "add-a", "no task covers"},
		{"# TODO/## Add the export/- as CSV/## Fix the login/- on phones", "add-the-export fix-the-login<add-the-export", ""},
		{"###TODO###/dark mode//export", "dark-mode export<dark-mode", "are read as the tasks"},
		{"# TODO/Nothing is left/to do here.", "", ""},
		{"- ⚠️ Fix A", "fix-a", ""},
		{"- Set it to COMPLETED/- Width: 100%/- Show a ✓ icon/- Parse `[x]`/- B ✅ shipped in May",
			"set-it-to-completed width-100<set-it-to-completed show-a-icon<width-100 parse-x<show-a-icon b-shipped-in-may!", ""},
		{"## Done/- A/### Server/- B/**Pending**/- C/### Follow-ups/- D", "a! b! c d<c", "are read as the tasks"},
		{"Done:/- A/Not started:/- B", "a! b", ""},
		{"1. Add A ✅/Also:/- Add B", "add-a! add-b", ""},
		{"- A/## Testing/- Add tests/## Dependencies/- Upgrade Go", "a add-tests<a upgrade-go<add-tests", ""},
		{"- [Now](#now)/## Now/- Add A/## Fixed/- Add B/## Not doing/- Add C", "add-a add-b!", `"Not doing" is left out`},
		{"# Notes/- A/- B", "", ""},
		{"### 1. A/  - a/### 2. B/  - b", "1 2<1", "are read as the tasks"},
		{"TODO//- A//DONE//- B", "a b!", ""},
		{"- A (done?)", "a-done", "yet a-done would be built"},
		{"## High priority/### Export/- Size: S/- Status: Not started/### Login/- Size: M/- Status: Done", "export login!",
			"are read as the tasks"},
		{"## Now/- api: A/- ui: B/## Next/- api: C/- ui: D", "api-a ui-b<api-a api-c<ui-b ui-d<api-c", ""},
		{"## Next/A/## Urgent/### B/- Size: S/- Who: me/### C/- Size: M/- Who: me/### D/Text.", "a b<a c<b", `covers "D"`},
		{"## Guidelines/- Write tests first/## Rollback/- Delete it/## Now/- A", "a", ""},
		{"- [Fix A](#12)/- [B](#b) crashes (Safari)", "fix-a-12 b-b-crashes-safari<fix-a-12", ""},
		{"# TODO/## 1. Export/- as CSV/## 2. Login/- on phones", "1 2<1", "are read as the tasks"},
	})
}

func TestListsWithoutCheckboxes(t *testing.T) {
	checkPlain(t, "notes.md", []plainCase{
		{"# Implementation Plan/We will:/1. A/2. B/## Verification Checklist/- [ ] It runs", "a b<a", "pawl plan"},
		{"## Plan: Export/Why./**Steps**/1. A/2. B/**Decisions**/1. c/2. d", "a b<a", ""},
		{"[Overview]/Text./[Implementation Order]/1. A/2. B", "a b<a", ""},
		{"## Steps/1. A/**Files:**/- a.go/2. B/3. C", "a b<a c<b", ""},
		{"## Files to modify/### New/1. A/### Changed/2. B", "a b<a", "are read as the tasks"},
		{"## High priority/1. A/## Low priority/- B/## Notes/- C", "a b<a", ""},
		{"## Tasks/### Server/- A/### Client/- B", "a b<a", ""},
		{"# Plan/## 1. Storage/Text./## 2. Execution Plan/1. A/2. B", "a b<a", ""},
		{"## Steps/1. A/2. B/## Next steps/1. Review/2. Ship", "a b<a", `no task covers "Next steps"`},
		{"## Steps/1. A/2. B/## Implementation order/1. B/2. A", "a b<a", ""},
		{"## Proposed Changes/### Overview/Text./### Layout/- a/### Tests/Text.", "layout tests<layout", ""},
		{"## Implementation/### Design/Text./### Steps/1. A/2. B", "a b<a", ""},
		{"Plan//Phase 1: A/- a//**Phase 2: B**/**Files:**/- b", "phase-1-a phase-2-b<phase-1-a", ""},
		{"## Steps/**1. A**/Text./**2. B** ✅", "1 2!", ""},
		{"## Steps/| # | Task | State |/|-|-|-|/| 1 | A | Done |/| 2 | B | |/| 3 | C | Complete the form", "a! b c<b", ""},
		{"## Steps/1. A/| 200 | OK |/| 404 | Gone |/2. B", "a b<a", ""},
		{"## Changes/### Schema/Text./### Tasks page/Text.", "schema tasks-page<schema", ""},
		{"[Files]/### Prerequisites/Text./[Implementation Order]/1. A/2. B", "a b<a", ""},
		{"# Plan/## Section 1/Text./## Section 2/Text.", "section-1 section-2<section-1", "are read as the tasks"},
		{"# Notes/## Login/Text./## Logout/Steps:/1. A/2. B", "a b<a", "are read as the tasks"},
		{"## Design" + prose + "/## Priorities/1. A/2. B", "a b<a", "most of the file is other text"},
		{"## Overview/| Phase | Focus | Status |/|-|-|-|/| 0 | A | [x] |/| 1 | B | [ ] |", "a! b", "are read as the tasks"},
		{"## Rollback/| Step | Action |/| 1 | Drop it |/| 2 | Revert it |/## Approach/1. Add A/2. Add B", "", "two ways"},
		{"## Background/| Week | Users |/| 1 | 120 |/| 2 | 340 |/## Steps/1. A/2. B", "a b<a", ""},
		{"## Steps/| # | Priority | Task | Progress |/| 1 | High | A | Done |/| 2a | High | B | |", "a! b", ""},
		{"## Overview/| Code | Meaning |/|-|-|/| 1 | A |/| 2 | B |", "", ""},
		{"## Execution results/1. A/2. B", "", ""},
		{"## Tasks/| # | Status | Task | Required |/|-|-|-|-|/| 1 | ✅ | A | |/| 2 | todo | complete.go | ✅ |",
			"a! complete-go", "yet complete-go would be built"},
		{"# Todo App/## Features/- Add todos/## Install/1. Install Go/2. Run it", "", ""},
		{"Step 1 needs a key./Step 2 needs two.", "", ""},
		{"## Testing/### Steps/1. A/2. B", "", ""},
		{"## Steps to reproduce/1. A/2. B", "", ""},
		{"## Design" + prose + "/## Approach/1. It is old/2. It is slow", "", ""},
		{"## Server steps/1. A/2. B/## Client steps/1. C/2. D", "", "can be read two ways"},
		{"# Export/- It is fast/- It is small", "", ""},
	})
}

func TestAnItemKeepsItsTextAndGainsOnlyATick(t *testing.T) {
	const first = "1. Show ✅ when a file is saved\r\n\r\n**Files:**\r\n- a.go"
	const content = "## Steps\r\nIn order.\r\n" + first + "\r\n2. B\r\n## Cleanup\r\n3. C\r\n"
	id := plan.TaskID("show-when-a-file-is-saved")
	marked, err := Mark("notes.md", []byte(content), []plan.TaskID{id})
	must.Succeed(t, err)
	must.Equal(t, len(marked), len(content)+len(itemMark))
	p, _ := Read("notes.md", marked)
	must.Equal(t, graph(p), "checklist "+string(id)+"! b c<b")
	must.Equal(t, planfile.WithoutContext(p.Tasks[0].Body), "1. Show ✅ when a file is saved\n\n**Files:**\n- a.go")
}

func TestTextBetweenItemsStaysWithItsItem(t *testing.T) {
	const first, last = "1. A\n\n**Files:**\n- a.go\n\n**Keep the old API.**", "2. B\n\n**Files:**\n- b.go"
	p := read(t, "# Notes\n## Steps\n"+first+"\n"+last+"\n")
	must.Equal(t, planfile.WithoutContext(p.Tasks[0].Body), first)
	must.Equal(t, planfile.WithoutContext(p.Tasks[1].Body), last)
}

func TestMarkingNeverChangesHowAFileIsRead(t *testing.T) {
	lines := []string{
		"# Plan", "# TODO", "## Steps", "## Changes", "### Add the form", "### Fix the route", "### Server", "## Completed",
		"## Notes", "## High priority", "## Later", "## Phase 1", "## Phase 2", "**Steps**", "**Files:**", "TODO:",
		"Phase 1: A", "**Phase 2: B**", "1. A", "2. Add B", "3. C", "- Add d", "- Phase 1", "  - e", "- [ ] f", "Text.", "",
		"Status: Done", "Status: pending", "| 1 | A |", "| 2 | B |", "Also:", "| Phase | Task |", "[ ] g",
		"### [ ] Export", "### Phase 3", "- Size: S", "- Status: open", "Completed: 2026-01-26",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		content := ""
		for range 2 + random.IntN(8) {
			content += lines[random.IntN(len(lines))] + "\n"
		}
		for _, path := range []string{"TODO.md", "plan.md"} {
			if p, _ := Read(path, []byte(content)); p != nil {
				checkMarking(t, path, content)
			}
		}
	}
}
