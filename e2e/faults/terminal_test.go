package faults_test

import (
	"io"
	"testing"

	"github.com/creack/pty"

	"pawl/internal/testkit/scene"
)

func TestOnATerminalAnAgentCannotReadItAndCtrlCStopsInOrder(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: `
		if first build; then head -1 /dev/tty; echo $? > half; tell working $$; await never; fi
		touch a`})
	run := p.Command("pawl", "run", "--plain")
	terminal, err := pty.Start(run)
	p.Must(err)
	t.Cleanup(func() { _, _ = run.Process.Kill(), terminal.Close() })
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	agent := p.Await("working")
	_, err = terminal.WriteString("\x03")
	p.Must(err)
	_ = run.Wait() // the exit code says more
	p.Equal("the exit code", run.ProcessState.ExitCode(), 130)
	awaitDeath(t, agent)

	p.Pawl(0, "resume")
	p.Equal("the status of reading the terminal", p.Landed("half"), 1)
	p.Calls(firstBuild, firstBuild)
}
