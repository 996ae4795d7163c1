package faults_test

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

// survivor notes each process in $OUT/pids that is alive. A zombie is not.
const survivor = `for pid in $(cat "$OUT/pids"); do ps -o stat=,args= -p $pid | grep -v '^Z' >> "$OUT/survived"; done`

func TestBackgroundWorkIsStoppedBeforeTheSnapshot(t *testing.T) {
	tools.Require(t, "ps")
	p := scene.New(t, scene.Scene{Checks: []string{survivor + "; test -f a"}, Agent: `
		(trap '' TERM INT HUP; await never; touch late) > /dev/null 2>&1 &
		tell pids $!; touch a`})
	p.Pawl(0, "run")
	p.Equal("a process survived", p.Told("survived"), "")
	p.Calls(firstBuild)
}

// stubborn ignores polite signals, and leaves a detached child writing. Its parent is its reaper.
const stubborn = `
if first build; then
	trap '' TERM INT HUP
	echo half > half
	setsid sh -c 'while [ -d "$OUT" ]; do echo more >> scribble; sleep 0.05; done' > /dev/null 2>&1 &
	tell reaper $PPID; tell pids "$$ $!"; await never
fi
` + survivor + "; touch a"

func TestNothingOutlivesPawl(t *testing.T) {
	tools.Require(t, "setsid")
	tools.Require(t, "ps")
	t.Parallel()
	for name, c := range map[string]struct{ group, reaper bool }{
		"killed alone": {}, "with its process group": {group: true}, "with its reaper": {reaper: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{Agent: stubborn})
			run := p.Command("pawl", "run")
			run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			p.Must(run.Start())
			t.Cleanup(func() { _ = run.Process.Kill() })
			pids, victim := p.Await("pids"), run.Process.Pid
			if c.reaper {
				// Stopped, pawl cannot make up for its reaper.
				p.Must(run.Process.Signal(syscall.SIGSTOP))
				p.Sh(`kill -9 $(cat "$OUT/reaper")`)
			} else if c.group {
				victim = -victim
			}
			p.Must(syscall.Kill(victim, syscall.SIGKILL))
			_ = run.Wait() // it was killed
			if c.group {
				awaitDeath(t, pids)
			}

			p.Pawl(0, "resume")
			p.Equal("the new agent met the old one", p.Told("survived"), "")
			p.Equal("the salvaged edit", p.Landed("half"), "half")
			p.Calls(firstBuild, firstBuild)
		})
	}
}

func TestARunOnAnotherBranchWaitsForADeadPawlsAgentsToo(t *testing.T) {
	tools.Require(t, "setsid")
	tools.Require(t, "ps")
	p := scene.New(t, scene.Scene{Agent: stubborn})
	run := p.Start("run")
	p.Await("pids")
	run.Kill()
	p.Pawl(0, "run", "--branch", "other")
	p.Equal("the new agent met the old one", p.Told("survived"), "")
}

// asClaude makes the script stand in for Claude Code.
const (
	asClaude = "agents: {mine: {kind: claude, command: [./agent.sh]}}\n"
	success  = `echo '{"type": "result", "subtype": "success", "result": "Done.", "total_cost_usd": 0.5}'` + "\n"
)

func TestAgentsThatHangEndInBoundedTime(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		scene.Scene
		says  string
		calls int
	}{
		"after its result":  {scene.Scene{Config: asClaude, Agent: "touch a\n" + success + "await never"}, `\$0\.50`, 1},
		"after its reply":   {scene.Scene{Config: "timeouts: {idle: 3s}", Agent: `touch a; echo '{"ok": true}'; await never`}, "Complete", 1},
		"in silence":        {scene.Scene{Config: "timeouts: {idle: 3s}", Agent: "first build && await never; touch a"}, "restarted: the agent was silent for 3s", 2},
		"until stdin's end": {scene.Scene{Agent: "cat > a"}, "Complete", 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, c.Scene)
			p.Says(p.Pawl(0, "run"), c.says)
			p.Equal("the calls", len(strings.Split(p.Told("calls"), "\n")), c.calls)
			p.Equal("the attempts", p.Status().Tasks[0].Attempts, 1)
		})
	}
}

func TestWorkFinishedBeforeATimeoutIsCheckedReviewedAndLanded(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: withReviews + "\ntimeouts: {implement: 3s}", Agent: approve + "touch a; await never"})
	p.Pawl(0, "run")
	p.Calls(firstBuild, "reviewer a/1 1")
}

func TestATimeoutWithoutTheWorkUsesARung(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: "timeouts: {implement: 3s}", Agent: "first build && touch half && await never; touch a"})
	p.Says(p.Pawl(0, "run"), "failed after the builder timed out; escalating")
	p.Calls(firstBuild, secondRung)
}

func TestACrashIsRestartedFiveTimesWithOneKey(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: `echo $PAWL_KEY >> "$OUT/keys"; kill -9 $$`})
	p.Says(p.Pawl(1, "run"), `\[agent_crashed\].*restarted 5 times`)
	p.Calls(firstBuild, firstBuild, firstBuild, firstBuild, firstBuild, firstBuild)
	p.Equal("the keys", p.Sh(`sort -u "$OUT/keys" | wc -l`), 1)
	p.Says(p.Pawl(0, "why", "a/1"), "see `pawl doctor`, then `pawl retry a/1`")
}

func TestOutsizedAndBrokenStreams(t *testing.T) {
	t.Parallel()
	longTask := "---\ntask: 1\nstatus: pending\nbackpressure: test -f a\n---\n# Long\n" + strings.Repeat("A line of the task.\n", 15_000) + "The end.\n"
	for name, s := range map[string]scene.Scene{
		"a 300 KB prompt": {Agent: "grep -q '^The end' && touch a", Files: map[string]string{"specs/tasks/a/01-task.md": longTask}},
		"a 70 MB line":    {Config: asClaude, Agent: "touch a; head -c 70000000 /dev/zero | tr '\\0' x; echo\n" + success},
		"spliced lines":   {Config: asClaude, Agent: `touch a; echo '{"type": "assis{"type": "system"}'; echo 'tant"}'` + "\n" + success},
		"endless output":  {Config: "timeouts: {implement: 3s}", Agent: "touch a; yes " + strings.Repeat("on-and-", 100)},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, s)
			p.Pawl(0, "run")
			p.Equal("the attempts", p.Status().Tasks[0].Attempts, 1)
			var stored int64
			p.EachStored(func(_ string, info fs.FileInfo) { stored += info.Size() })
			if stored > 45<<20 {
				t.Errorf("%d bytes were stored", stored)
			}
		})
	}
}

func TestDeniedToolsAreNamedAndUseNoRung(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: asClaude, Agent: `
		if [ -e "$OUT/allowed" ]; then touch a; ` + success + ` exit; fi
		echo '{"type": "result", "subtype": "success", "result": "All done!", "permission_denials": [{"tool_name": "Write"}]}'`})
	p.Says(p.Pawl(3, "run"), `\[tool_denied\].*denied it: Write`)
	p.Says(p.Pawl(0, "why", "a/1"), "tool_denied", "allow those tools")
	p.Tell("allowed")
	p.Pawl(0, "resume")
	p.Equal("the attempts", p.Status().Tasks[0].Attempts, 1)
}
