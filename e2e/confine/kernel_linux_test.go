package confine_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/scene"
)

// A ruleset without the right to move files gives a later kernel the behaviour of the first Landlock.
func TestASandboxThatRefusesRenamesIsFoundAtTheStart(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: "touch a"})
	ruleset, flags, err := landlock.Config{HandledAccessFS: ll.AccessFSMakeBlock}.NewRulesetFD()
	p.Must(err)
	defer func() { p.Must(unix.Close(ruleset)) }()
	started := make(chan *harness.Started)
	go func() {
		defer close(started)
		runtime.LockOSThread() // for good, so that the restricted thread ends with the goroutine
		err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ll.LandlockRestrictSelf(ruleset, flags))
		if err == nil {
			started <- p.Start("run")
		}
	}()
	run := <-started
	if run == nil {
		t.Fatal("cannot restrict a thread")
	}
	p.Says(run.Expect(2), "could not move a file to another folder", `Linux 5\.19`, "--no-sandbox")
	p.Calls()
}
