package proc

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// reaperLink is pawl's end of one reaper.
type reaperLink struct {
	cmd                     *exec.Cmd
	requestPipe, reportPipe *os.File
	requests                *gob.Encoder
	reports                 *gob.Decoder

	sweeping sync.Mutex
	swept    chan struct{} // closed when the reaper will report no more
}

// newReaperLink prepares a reaper, whose streams the caller connects before start.
func newReaperLink(j job) (*reaperLink, error) {
	if !initialized {
		return nil, errors.New("proc.Init was not called")
	}
	self, err := executable()
	if err != nil {
		return nil, supervisionError(err)
	}
	// The command's variables are not for the reaper, whose Go runtime would obey some of them.
	env := []string{"GOMAXPROCS=1", j.Marker.variable(j.ID)}
	reaper := program{Path: self, Dir: "/", Args: []string{reaperName}, Env: env}
	return &reaperLink{cmd: reaper.command(&syscall.SysProcAttr{Setsid: true}), swept: make(chan struct{}, 1)}, nil
}

// supervisionError does not wrap err: a missing file here must not pass for a missing program.
func supervisionError(err error) error {
	return fmt.Errorf("cannot supervise commands: %s", err.Error())
}

// start starts the reaper. If that succeeds, the caller must call wait.
func (l *reaperLink) start(lock *os.File) error {
	theirRequests, ourRequests, requestsErr := os.Pipe()
	ourReports, theirReports, reportsErr := os.Pipe()
	defer closeFiles(theirRequests, theirReports)
	err := errors.Join(requestsErr, reportsErr)
	if err == nil {
		l.cmd.ExtraFiles = []*os.File{theirRequests, theirReports, lock} // requestsFD, reportsFD, lockFD
		err = l.cmd.Start()
	}
	if err != nil {
		closeFiles(ourRequests, ourReports)
		return supervisionError(err)
	}
	l.requestPipe, l.requests = ourRequests, gob.NewEncoder(ourRequests)
	l.reportPipe, l.reports = ourReports, gob.NewDecoder(ourReports)
	return nil
}

// run hands the reaper its job, and returns once the command has started.
func (l *reaperLink) run(j job) error {
	var answer report
	switch {
	case l.requests.Encode(j) != nil || l.reports.Decode(&answer) != nil:
		return fmt.Errorf("the reaper process ended while starting %q", j.Program.Args[0])
	case answer.Errno != 0:
		return j.Program.explain(answer.Errno)
	case answer.Problem != "":
		return errors.New(answer.Problem)
	}
	return nil
}

// stop looks to the reaper just as pawl's death does.
func (l *reaperLink) stop() { closeFiles(l.requestPipe) }

// sweep returns when the sweep is done or the command is over.
func (l *reaperLink) sweep() {
	l.sweeping.Lock()
	defer l.sweeping.Unlock()
	_ = l.requests.Encode(true) // if it fails, the command is about to be over
	<-l.swept
}

// wait returns when the reaper has exited. Unless it was clean, some of the command's processes may be alive.
func (l *reaperLink) wait() (exit Exit, clean bool) {
	defer closeFiles(l.requestPipe, l.reportPipe)
	defer close(l.swept)
	exit = Exit{Ending: Signaled} // if the reaper is killed before it can tell
	for {
		var r report
		if l.reports.Decode(&r) != nil {
			return exit, awaitExit(l.cmd).OK()
		}
		if r.Exit.Ending == "" {
			l.swept <- struct{}{}
		} else {
			exit = r.Exit
		}
	}
}
