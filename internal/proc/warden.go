package proc

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// wardenName does not contain "pawl", so that killing pawl by name spares the
// process that cleans up after it.
const wardenName = "step-warden"

// The descriptors that a warden is started with.
const (
	socketFD = 3
	lockFD   = 4
)

var initialized bool

// Init must be the first call in main and in TestMain. If this process was
// started as a warden, it serves and never returns.
func Init() {
	initialized = true
	if len(os.Args) != 1 || os.Args[0] != wardenName {
		return
	}
	// Confining a command uses up a thread, which must never be the main one.
	runtime.LockOSThread()
	go func() {
		if serve() != nil {
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}()
	select {}
}

// warden is the state of the warden process. One goroutine owns it, and that
// one alone reaps, so a child's pid stays valid while it is being looked at.
type warden struct {
	wire     *wire[report, request]
	lock     *os.File
	marker   marker
	commands map[commandID]*ward
	family   family
	gaveUp   bool // a command was reported over with descendants still dying
}

// ward is a command in the warden's care.
type ward struct {
	pid      int
	born     int64 // on the clock of processInfo.born
	stopped  bool
	killAt   time.Time // when the grace of a stop runs out
	sweeping bool
	exit     *Exit     // set once the root is reaped
	giveUpAt time.Time // bounds a sweep, or the clean-up after the root
}

// order is a request and the descriptors that came with it.
type order struct {
	request
	stdio []uintptr
}

func serve() error {
	syscall.CloseOnExec(lockFD)
	lock := os.NewFile(lockFD, "lock")
	m, ok := storedMarker(lock)
	if !ok {
		return fmt.Errorf("%s is started only by pawl", wardenName)
	}
	link, err := newWire[report, request](os.NewFile(socketFD, "socket"))
	if err != nil {
		return err
	}
	if err := becomeWarden(); err != nil {
		return err
	}
	// Caught, not ignored: commands would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT)
	w := &warden{wire: link, lock: lock, marker: m, commands: map[commandID]*ward{}}
	w.loop()
	if w.gaveUp {
		if err := m.killSurvivors(context.Background(), recordIn(lock)); err != nil {
			return err
		}
	}
	return lock.Truncate(0)
}

// loop returns once pawl has hung up and every command is over.
func (w *warden) loop() {
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	orders := make(chan order)
	go w.listen(orders)
	for orders != nil || len(w.commands) > 0 {
		select {
		case o, open := <-orders:
			if open {
				w.obey(o)
				continue
			}
			orders = nil
			for _, c := range w.commands {
				c.stop()
			}
		case <-childEnded:
			w.tend()
		case <-w.nextLook():
			w.tend()
		}
	}
}

// nextLook fires when something may need tending that no signal announces.
func (w *warden) nextLook() <-chan time.Time {
	for _, c := range w.commands {
		if c.stopped || c.clearing() {
			return time.After(pollInterval)
		}
	}
	if censusInterval > 0 && len(w.commands) > 0 {
		return time.After(censusInterval)
	}
	return nil
}

func (w *warden) listen(orders chan<- order) {
	defer close(orders)
	for {
		req, err := w.wire.receive()
		o := order{request: req}
		if err == nil && req.Verb == verbStart {
			o.stdio, err = w.wire.takeStdio()
		}
		if err != nil {
			return
		}
		orders <- o
	}
}

// tell may fail only because pawl is gone, which listen notices.
func (w *warden) tell(r report) { _ = w.wire.send(r) }

func (w *warden) obey(o order) {
	switch c := w.commands[o.ID]; {
	case o.Verb == verbStart:
		w.tell(w.start(o))
	case c == nil || c.exit != nil:
	case o.Verb == verbStop:
		c.stop()
	case o.Verb == verbSweep:
		c.sweeping, c.giveUpAt = true, time.Now().Add(killPatience)
		w.tend()
	}
}

func (w *warden) start(o order) report {
	defer func() {
		for _, fd := range o.stdio {
			_ = syscall.Close(int(fd))
		}
	}()
	prog := o.Program
	prog.Env = append(prog.Env, w.marker.assignment()+strconv.Itoa(int(o.ID)))
	w.marker.stampNext(o.ID)
	c := &ward{born: birthClock()}
	var err error
	if session := (&syscall.SysProcAttr{Setsid: true}); o.Confined {
		c.pid, err = prog.forkConfined(o.stdio, session, o.Sandbox)
	} else {
		c.pid, err = prog.fork(o.stdio, session)
	}
	answer := report{Verb: verbStart, ID: o.ID}
	// Only exec's own failure is a bare Errno.
	if errno, ok := err.(syscall.Errno); ok { //nolint:errorlint // A wrapped one is from the sandbox.
		answer.Errno = errno
	} else if err != nil {
		answer.Problem = err.Error()
	} else {
		w.commands[o.ID] = c
	}
	return answer
}

// stop signals the whole group, as Ctrl-C would: a shell holds a signal back
// until the program that it waits for has ended.
func (c *ward) stop() {
	if c.stopped || c.exit != nil {
		return
	}
	c.stopped, c.killAt = true, time.Now().Add(stopGrace)
	_ = syscall.Kill(-c.pid, syscall.SIGINT)
}

// clearing reports whether the command's leftovers are to be killed now.
func (c *ward) clearing() bool { return c.sweeping || c.exit != nil }
