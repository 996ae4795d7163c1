package proc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"
)

var errWardenGone = errors.New("the warden process is gone")

// link is pawl's connection to one warden.
type link struct {
	ready chan struct{} // closed once wire or startErr is set
	gone  chan struct{} // closed once the warden and its descendants are dead
	wire  *wire[request, report]

	startErr, endErr error

	// starting has a place for each start that the warden has yet to answer.
	starting chan struct{}

	mu      sync.Mutex
	lastID  commandID
	mailbox map[commandID]*mailbox
}

// mailbox receives the reports on one command.
type mailbox struct {
	started, swept, ended chan report
}

// newLink starts a warden in the background, and has it wind up when ctx ends.
func newLink(ctx context.Context, lockPath string) *link {
	l := &link{
		ready: make(chan struct{}), gone: make(chan struct{}),
		starting: make(chan struct{}, startsInFlight), mailbox: map[commandID]*mailbox{},
	}
	go l.run(ctx, lockPath)
	return l
}

func (l *link) run(ctx context.Context, lockPath string) {
	defer close(l.gone)
	m := newMarker()
	ownMarkers.Store(m, true)
	defer ownMarkers.Delete(m)
	pid, err := l.launch(ctx, lockPath, m)
	if err != nil {
		// Not wrapped: a missing file here must not pass for a missing program.
		l.startErr = fmt.Errorf("cannot supervise commands: %s", err.Error())
	}
	close(l.ready)
	if err != nil {
		return
	}
	release := context.AfterFunc(ctx, func() { _ = l.wire.conn.CloseWrite() })
	defer release()
	l.deliver()
	_ = l.wire.conn.Close()
	if !awaitChild(pid).OK() {
		record, _ := os.ReadFile(lockPath) // without it, the marker has to do
		l.endErr = m.killSurvivors(context.WithoutCancel(ctx), record)
	}
}

func (l *link) launch(ctx context.Context, lockPath string, m marker) (pid int, err error) {
	if !initialized {
		return 0, errors.New("proc.Init was not called")
	}
	self, err := executable()
	if err != nil {
		return 0, err
	}
	null, err := devNull()
	if err != nil {
		return 0, err
	}
	lock, err := claimLock(ctx, lockPath, m)
	if err != nil {
		return 0, err
	}
	defer closeFiles(lock)
	ours, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer closeFiles(theirs)
	if l.wire, err = newWire[request, report](ours); err != nil {
		return 0, err
	}
	warden := program{Path: self, Dir: "/", Args: []string{wardenName}, Env: []string{"GOMAXPROCS=1"}}
	fds := []uintptr{null.Fd(), null.Fd(), null.Fd(), socketFD: theirs.Fd(), lockFD: lock.Fd()}
	if pid, err = warden.fork(fds, &syscall.SysProcAttr{Setsid: true}); err != nil {
		_ = l.wire.conn.Close()
	}
	return pid, err
}

// deliver sorts reports into mailboxes until the warden ends. It never waits for their readers.
func (l *link) deliver() {
	for {
		r, err := l.wire.receive()
		if err != nil {
			return
		}
		l.mu.Lock()
		box := l.mailbox[r.ID]
		l.mu.Unlock()
		switch {
		case box == nil:
		case r.Verb == verbStart:
			box.started <- r
		case r.Verb == verbSweep:
			box.swept <- r
		default:
			box.ended <- r
		}
	}
}

func (l *link) open() (commandID, *mailbox) {
	l.mu.Lock()
	defer l.mu.Unlock()
	box := &mailbox{make(chan report, 1), make(chan report, 1), make(chan report, 1)}
	l.lastID++
	l.mailbox[l.lastID] = box
	return l.lastID, box
}

func (l *link) forget(id commandID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.mailbox, id)
}

// await returns the next report, or false if the warden died without sending it.
func (l *link) await(reports <-chan report) (report, bool) {
	select {
	case r := <-reports:
		return r, true
	case <-l.gone:
	}
	if len(reports) > 0 {
		return <-reports, true
	}
	return report{}, false
}

// start returns errWardenGone only if the warden cannot have seen the request.
func (l *link) start(ctx context.Context, req request, cmd Command, streams *stdio) (Process, error) {
	select {
	case <-l.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.startErr != nil {
		return nil, l.startErr
	}
	id, box := l.open()
	req.ID = id
	if err := l.launchCommand(req, box, streams); err != nil {
		l.forget(id)
		return nil, err
	}
	over := make(chan struct{})
	stop := func() { go func() { _ = l.wire.send(request{Verb: verbStop, ID: id}) }() }
	p := watch(ctx, cmd, streams, stop, l.sweeper(id, box, over))
	go func() {
		end, ok := l.await(box.ended)
		if !ok {
			end.Exit.Ending = Signaled
		}
		l.forget(id)
		close(over)
		p.finish(end.Exit)
	}()
	return p, nil
}

func (l *link) launchCommand(req request, box *mailbox, streams *stdio) error {
	l.starting <- struct{}{}
	defer func() { <-l.starting }()
	err := l.wire.send(req, streams.descriptors()...)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, net.ErrClosed) {
		<-l.gone
		return errWardenGone
	}
	if err != nil {
		return err
	}
	switch answer, ok := l.await(box.started); {
	case !ok:
		return fmt.Errorf("the warden process ended while starting %q", req.Program.Args[0])
	case answer.Errno != 0:
		return req.Program.explain(answer.Errno)
	case answer.Problem != "":
		return errors.New(answer.Problem)
	}
	return nil
}

// sweeper returns a command's Sweep, which waits until the sweep is done or the command is over.
func (l *link) sweeper(id commandID, box *mailbox, over <-chan struct{}) func() {
	var oneAtATime sync.Mutex
	return func() {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		_ = l.wire.send(request{Verb: verbSweep, ID: id}) // if the warden is gone, the command will be over
		select {
		case <-box.swept:
		case <-over:
		}
	}
}
