package fleet_test

import (
	"path/filepath"
	"testing"
)

func TestARunIsResumedFromAnotherWorktree(t *testing.T) {
	t.Parallel()
	const asksOnce = `grep -q Blue || reply '{"ok": false, "question": "Which colour?"}'`
	p := newProject(t, sharedServer(t).address(), oneTask(), asksOnce, "")
	p.newMachine("ant").serve()
	p.Pawl(3, "run")
	p.Pawl(0, "answer", "unit-1/1", "Blue")

	elsewhere := *p.World
	elsewhere.Dir = filepath.Join(filepath.Dir(p.Dir), "elsewhere")
	p.Git("worktree", "add", "--quiet", "-b", "other", elsewhere.Dir)
	elsewhere.Pawl(0, "resume")
	p.expectNoted("built", "unit-1/1 ant")
	p.expectLanded(1)
}
