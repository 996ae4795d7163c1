package setup_test

import (
	"testing"

	"pawl/internal/testkit/scene"
)

const needsDaemon = `test -f "$OUT/daemon" || { echo "Process $$ cannot reach the daemon"; exit 1; }` + "\n"

func TestAHookThatRejectsWhateverIsCommittedStopsTheRunBeforeAnySpend(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: "touch a"})
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n"+needsDaemon)
	p.Says(p.Pawl(3, "run"), "no builder could satisfy it", "cannot reach the daemon")
	p.Calls()
	p.Tell("daemon")
	p.Pawl(0, "resume")
}

func TestAHookThatSaysTheSameOfTheBranchStopsTheRunAtItsSecondRejection(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Agent: "echo $$ > a", Files: map[string]string{"lint.sh": "#!/bin/sh\n" + needsDaemon},
	})
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n./lint.sh\n")
	p.Says(p.Pawl(3, "run"), "says the same of the branch", "cannot reach the daemon")
	p.Tell("daemon")
	p.Pawl(0, "resume")
	p.Calls("builder a/1 1", "builder a/1 1")
}
