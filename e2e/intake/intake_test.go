// Package intake_test takes the real binary from a sentence to landed commits.
package intake_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pawl/internal/testkit/harness"
)

func TestScripts(t *testing.T) {
	harness.RunScripts(t, harness.Commands{"project": project, "input": input, "steady": steady, "ledger": harness.Ledger})
}

// settings make one program the planner and the builder.
const settings = `agents:
  mine: {kind: command, command: [./agent.sh]}
roles: {builder: mine, reviewer: none}
`

// agent answers the planner's nth call with replies/n, and keeps its prompt and its key.
const agent = `#!/bin/sh
if [ "$PAWL_ROLE" = planner ]; then
	echo "$PAWL_ACTION $PAWL_KEY" >> "$OUT/asked"
	n=$(grep -c . "$OUT/asked")
	cat > "$OUT/prompt-$n"
	if [ -x "replies/$n" ]; then exec "replies/$n"; fi
	if [ -f "replies/$n" ]; then reply=$n; else reply=last; fi
	tr -d '\n' < "replies/$reply"
else
	title=$(sed -n 's/.*Make \([a-z]*\).*/\1/p' | head -1)
	echo "$title" >> "$OUT/built"
	if [ -f "$OUT/hold-$title" ]; then until [ -f "$OUT/go" ]; do sleep 0.05; done; fi
	touch "$title"
fi
`

// threeTasks is the planner's answer unless a script gives another.
const threeTasks = `{"status": "proposed_tasks", "cost_usd": 0.25, "notes": "The invoice needs the money type.",
"plan_candidates": [{"path": "docs/billing.md", "confidence": 0.9}],
"derived_tasks": [
{"id": "money", "title": "Make money", "files": ["money"], "check": "echo ran >> $OUT/checked; test -f money"},
{"id": "invoice", "title": "Make invoice", "check": "test -f money -a -f invoice", "depends_on": ["money"]},
{"id": "report", "title": "Make report", "check": "test -f report"}]}`

func usualFiles() map[string]string {
	return map[string]string{"pawl.yaml": settings, "agent.sh": agent, "replies/last": threeTasks, "docs/billing.md": "# Billing\n\n## Invoices\n"}
}

// project adds the usual files that the script lacks.
func project(ts *testscript.TestScript, _ bool, _ []string) {
	for name, text := range usualFiles() {
		path := ts.MkAbs(name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		mode := os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		ts.Check(os.WriteFile(path, []byte(text), mode))
	}
}

// input writes its arguments, one a line, to $WORK/in.
func input(ts *testscript.TestScript, _ bool, lines []string) {
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "in"), []byte(strings.Join(lines, "\n")+"\n"), 0o644))
}

// steady prints the last stdout without its times and its spaces at line ends.
func steady(ts *testscript.TestScript, _ bool, _ []string) {
	text := regexp.MustCompile(`(?m) \[\d.*$| +$`).ReplaceAllString(ts.ReadFile("stdout"), "")
	_, err := ts.Stdout().Write([]byte(text))
	ts.Check(err)
}
