package harness

import (
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// StandIn is a command agent. It notes each call in $OUT/ROLE and its prompt in
// $OUT/ROLE.NAME, where NAME is the task's id with dashes for punctuation. It
// then runs $WORK/ROLE.sh, if there is one, which may exit. Otherwise a builder
// creates the file NAME and a reviewer approves.
const StandIn = `#!/bin/sh
name=$(printf %s "$PAWL_TASK" | tr '/: ' ---)
echo "$PAWL_TASK $PAWL_ATTEMPT $PAWL_MODEL/$PAWL_THINKING" >> "$OUT/$PAWL_ROLE"
cat > "$OUT/$PAWL_ROLE.$name"
await() { until [ -e "$OUT/$1" ]; do sleep 0.02; done; }
landed() { until git -C "$WORK/repo" log --branches --format=%B | grep -qx "Pawl-Task: $1"; do sleep 0.05; done; }
reply() { printf '%s\n' "$1"; exit; }
if [ -f "$WORK/$PAWL_ROLE.sh" ]; then . "$WORK/$PAWL_ROLE.sh"; fi
if [ "$PAWL_ROLE" = reviewer ]; then reply '{"status": "approved"}'; fi
echo "$name" > "$name"
`

// StandInCommands are script commands for runs with StandIn:
//
//	standin [reviews]     add it to pawl.yaml as the builder, and as the reviewer if asked
//	until PATH VALUE      wait until `pawl status --json` has VALUE at this gjson path
//	replace FILE OLD NEW  edit a file, which must hold OLD
var StandInCommands = Commands{"standin": addStandIn, "until": untilStatus, "replace": replaceText}

// StandInSettings gives the lines of pawl.yaml for StandIn saved at path.
func StandInSettings(path string, reviews bool) string {
	reviewer := "none"
	if reviews {
		reviewer = "standin"
	}
	return "agents:\n  standin: {kind: command, command: ['" + path + "']}\nroles: {builder: standin, reviewer: " + reviewer + "}\n"
}

func addStandIn(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.Getenv("WORK") + "/standin"
	ts.Check(os.WriteFile(path, []byte(StandIn), 0o755))
	settings, _ := os.ReadFile(ts.MkAbs("pawl.yaml"))
	ts.Check(os.WriteFile(ts.MkAbs("pawl.yaml"), append(settings, StandInSettings(path, len(args) > 0)...), 0o644))
}

func untilStatus(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: until PATH VALUE")
	}
	if !poll(func() bool {
		return ts.Exec("pawl", "status", "--json") == nil && gjson.Get(ts.ReadFile("stdout"), args[0]).String() == args[1]
	}) {
		ts.Fatalf("gave up waiting for %s to be %s", args[0], args[1])
	}
}

func replaceText(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o644))
}
