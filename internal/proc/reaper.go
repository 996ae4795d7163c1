package proc

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pawl/internal/sandbox"
)

// This file runs in the reaper: the process that stands between pawl and one
// command. Its standard streams are the command's.

// reaperName does not contain "pawl", so that killing pawl by name spares the
// processes that clean up after it.
const reaperName = "step-reaper"

// The other descriptors of a reaper. The pipes carry gob, since arguments and variables need not be UTF-8.
const (
	requestsFD = 3 // a job, then a value for each sweep; it closes when pawl stops the command or dies
	reportsFD  = 4 // a report on the start, on each sweep and on the end
	lockFD     = 5 // the supervisor's lock, which stays taken until the last reaper has exited
)

// job is what a reaper is to run.
type job struct {
	Program  program
	Confined bool
	Sandbox  sandbox.Rules
	Marker   marker
	ID       commandID
	LockPath string
}

// report is a reaper's answer. An empty one says that a start or a sweep is done.
type report struct {
	Errno   syscall.Errno // the program could not be executed
	Problem string        // the start failed for another reason
	Exit    Exit          // how the command ended
}

var initialized bool

// Init must be the first call in main and in TestMain. If this process was
// started as a reaper, it runs its command and never returns.
func Init() {
	initialized = true
	if len(os.Args) != 1 || os.Args[0] != reaperName {
		return
	}
	// Unlike os.Exit, this does not wait a second in a build with the race detector.
	if runReaper() {
		syscall.Exit(0)
	}
	syscall.Exit(1)
}

// reaper is used by one goroutine, which alone reaps children. So a child's pid
// cannot come to mean another process between a look at it and a signal to it.
type reaper struct {
	reports *gob.Encoder
	family  *family
	root    int   // the command's pid, which also names its session and its process group
	exit    *Exit // set once the root is reaped
}

// runReaper reports whether it has left nothing alive.
func runReaper() (clean bool) {
	for _, fd := range []int{requestsFD, reportsFD, lockFD} {
		syscall.CloseOnExec(fd)
	}
	// These are caught, not ignored: the command would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT)
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)

	requests := gob.NewDecoder(os.NewFile(requestsFD, "requests"))
	r := &reaper{reports: gob.NewEncoder(os.NewFile(reportsFD, "reports"))}
	var j job
	if requests.Decode(&j) != nil {
		return true
	}
	outcome := r.start(j)
	r.send(outcome)
	if outcome != (report{}) {
		return true
	}
	r.awaitRoot(childEnded, sweepRequests(requests))
	clean = r.killLeftovers()
	r.send(report{Exit: *r.exit})
	return clean
}

// send can fail only because pawl is gone, which the end of the requests shows too.
func (r *reaper) send(message report) { _ = r.reports.Encode(message) }

// sweepRequests gives a channel that is closed when the command is to stop.
func sweepRequests(requests *gob.Decoder) <-chan struct{} {
	sweeps := make(chan struct{})
	go func() {
		defer close(sweeps)
		for requests.Decode(new(bool)) == nil {
			sweeps <- struct{}{}
		}
	}()
	return sweeps
}

func (r *reaper) start(j job) report {
	j.Marker.stamp(j.ID)
	var err error
	r.family, err = newFamily(j)
	if err != nil {
		return report{Problem: fmt.Sprintf("cannot keep track of %q: %v", j.Program.Args[0], err)}
	}
	cmd := j.Program.command(&syscall.SysProcAttr{Setsid: true})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if j.Confined {
		wrapper, err := j.Sandbox.Apply()
		if err != nil {
			return report{Problem: fmt.Sprintf("cannot confine %q: %v", j.Program.Args[0], err)}
		}
		if len(wrapper) > 0 {
			if !filepath.IsAbs(cmd.Path) {
				cmd.Path = filepath.Join(cmd.Dir, cmd.Path)
			}
			// The wrapper would report a missing program only as an exit status.
			if err := unix.Access(cmd.Path, unix.X_OK); err != nil {
				return execFailure(err)
			}
			cmd.Args = slices.Concat(wrapper, []string{cmd.Path}, cmd.Args[1:])
			cmd.Path = wrapper[0]
		}
	}
	if err := cmd.Start(); err != nil {
		return execFailure(err)
	}
	r.root = cmd.Process.Pid
	return report{}
}

func execFailure(err error) report {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return report{Errno: errno}
	}
	return report{Problem: err.Error()}
}

// awaitRoot serves pawl's requests until the command's own process has ended.
func (r *reaper) awaitRoot(childEnded <-chan os.Signal, sweeps <-chan struct{}) {
	census := time.Tick(censusInterval)
	var graceOver <-chan time.Time
	for r.exit == nil {
		select {
		case <-childEnded:
			r.reap()
		case <-census:
			r.family.orphans(r.root, false)
		case _, open := <-sweeps:
			if open {
				r.killLeftovers()
				r.send(report{})
				continue
			}
			// The whole group is interrupted, as by Ctrl-C: a shell holds a signal
			// back until the program that it waits for has ended.
			_ = syscall.Kill(-r.root, syscall.SIGINT)
			sweeps, graceOver = nil, time.After(stopGrace)
		case <-graceOver:
			_ = syscall.Kill(-r.root, syscall.SIGKILL)
		}
	}
}

// reap collects every dead child. With the root goes its process group.
func (r *reaper) reap() {
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		if pid == r.root && r.exit == nil {
			r.exit = new(exitOf(status))
			_ = syscall.Kill(-pid, syscall.SIGKILL)
		}
	}
}

// killLeftovers kills the descendants that have lost their parent or left the
// root's process group. Once the root has ended, that comes to all of them, since
// the children of each are orphans in the next round. It reports whether they died in time.
func (r *reaper) killLeftovers() bool {
	deadline := time.Now().Add(killPatience)
	for {
		r.reap()
		found := r.exit == nil && killDetached(r.root, r.root)
		for _, pid := range r.family.orphans(r.root, r.exit != nil) {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // its group, if it leads one, so that none of it forks on
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				found = true
			}
		}
		if !found || time.Now().After(deadline) {
			return !found
		}
		time.Sleep(pollInterval)
	}
}

// killDetached kills the descendants of pid that have left group, and reports
// whether any of them was still alive.
func killDetached(pid, group int) (found bool) {
	for _, child := range childrenOf(pid) {
		info, ok := inspect(child)
		switch {
		case !ok || info.dead || info.parent != pid:
		case info.group == group:
			found = killDetached(child, group) || found
		case syscall.Kill(child, syscall.SIGKILL) == nil:
			found = true
		}
	}
	return found
}
