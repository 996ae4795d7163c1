package step

import "time"

// Clock is the time, and the way to let it pass.
type Clock interface {
	Now() time.Time
	After(time.Duration) <-chan time.Time
}

// WallClock is the real time. It goes on while the machine sleeps.
type WallClock struct{}

// Now implements Clock.
func (WallClock) Now() time.Time { return time.Now().Round(0) }

// After implements Clock.
func (WallClock) After(d time.Duration) <-chan time.Time { return time.After(d) }
