package faults_test

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"pawl/internal/testkit/scene"
)

func TestTimeAsleepCountsAgainstNoTimeout(t *testing.T) {
	const timeout = 4 * time.Second
	p := scene.New(t, scene.Scene{
		Config: "timeouts: {check: " + timeout.String() + "}", Agent: "touch a",
		Checks: []string{`test -f a && echo run >> "$OUT/checking" && until [ -e "$OUT/awake" ]; do sleep 0.05; done`},
	})
	run := p.Start("run")
	p.Await("checking")
	p.Must(run.Process.Signal(syscall.SIGSTOP))
	time.Sleep(timeout + time.Second)
	p.Must(run.Process.Signal(syscall.SIGCONT))
	time.Sleep(200 * time.Millisecond) // in which a timer that had run out would end the check
	p.Equal("the check's runs", p.Told("checking"), "run")
	p.Tell("awake")
	p.Omits(run.Expect(0), "timeouts.check", "could not run", "flak")
	p.Calls("builder a/1 1")
}

func TestTheMachineIsKeptAwakeUntilPawlDies(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: "await never"})
	p.Write("../bin/caffeinate", "#!/bin/sh\n"+`trap : TERM; touch "$OUT/held"; shift; "$@"; touch "$OUT/released"`)
	p.Env = append(p.Env, "PATH="+filepath.Dir(p.Dir)+"/bin:"+p.Sh("echo $PATH"))
	run := p.Start("run")
	p.Await("calls")
	p.Await("held")
	p.Equal("released early", scene.Exists(filepath.Join(p.Out, "released")), false)
	run.Kill()
	p.Await("released")
}
