package proc

import (
	"context"
	"io"
	"sync"
	"time"
)

// A Timer counts in steps: at least minSteps of them, none longer than longestStep.
const (
	minSteps    = 20
	longestStep = time.Second
)

// Timer measures only the time during which pawl runs. Go's own timers stand
// still while Linux or macOS is suspended, but not while pawl is stopped by a
// signal, or its container or virtual machine is paused. A Timer counts short
// steps instead, so that such a gap costs it one step.
type Timer struct {
	bound, step time.Duration
	expire      func()

	mu      sync.Mutex
	left    time.Duration
	next    *time.Timer
	stopped bool
}

// AfterAwake calls expire once pawl has run for bound. A bound of 0 never expires.
func AfterAwake(bound time.Duration, expire func()) *Timer {
	t := &Timer{bound: bound, step: min(bound/minSteps+1, longestStep), expire: expire, left: bound}
	t.mu.Lock()
	defer t.mu.Unlock()
	if bound > 0 {
		t.next = time.AfterFunc(t.step, t.count)
	}
	return t
}

func (t *Timer) count() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.left -= t.step
	switch {
	case t.stopped:
	case t.left > 0:
		t.next.Reset(t.step)
	default:
		go t.expire()
	}
}

// Restart gives a timer that has not expired its whole bound again.
func (t *Timer) Restart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.left = t.bound + t.step // the step under way began earlier
}

// Stop ends the counting.
func (t *Timer) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	if t.next != nil {
		t.next.Stop()
	}
}

// sleepInhibitors keep the machine awake while their last argument runs. That is
// cat, which ends with its input, and so with pawl however pawl ends.
var sleepInhibitors = [][]string{
	{"caffeinate", "-i", "cat"},
	{"systemd-inhibit", "--what=sleep", "--who=pawl", "--why=A run is under way", "cat"},
}

// KeepAwake keeps the machine from going to sleep until release is called. Where
// the system has no command for that, or refuses, it does nothing.
func KeepAwake(ctx context.Context) (release func()) {
	input, hold := io.Pipe()
	for _, args := range sleepInhibitors {
		inhibitor, err := Direct.Start(ctx, Command{Args: args, Dir: "/", Stdin: input})
		if err != nil {
			continue
		}
		return func() {
			_ = hold.Close()
			inhibitor.Stop()
			inhibitor.Wait()
		}
	}
	return func() {}
}
