package ndjson

import (
	"context"
	"fmt"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/proc"
)

const missedHeartbeats = 3

// supervise waits for done, or gives the reason why it never will come.
func (c *client) supervise(ctx context.Context, s *session, x *exchange, done <-chan struct{}) *event.Fault {
	patience := missedHeartbeats * c.spec.Heartbeat
	pulse, idle, timeout := after(patience), after(x.call.Idle), after(x.call.Timeout)
	var fault *event.Fault
	for fault == nil {
		select {
		case <-done:
			return nil
		case <-x.beat:
			pulse = after(patience)
		case <-x.active:
			idle = after(x.call.Idle)
		case <-pulse:
			fault = agent.NewFault(event.CodeIdle, fmt.Sprintf("it missed %d heartbeats, due every %s", missedHeartbeats, c.spec.Heartbeat))
		case <-idle:
			fault = x.ended(proc.Exit{Ending: proc.WentIdle})
		case <-timeout:
			fault = x.ended(proc.Exit{Ending: proc.TimedOut})
		case <-s.exited:
			fault, x.exitedUnheard = x.ended(s.process.Wait()), !x.heard && !x.decided()
		case <-ctx.Done():
			fault = agent.Cancelled()
		case <-c.closed.Done():
			fault = agent.Cancelled()
		}
	}
	select {
	case <-done: // an answer that came in the same moment counts
		return nil
	default:
		return fault
	}
}

// after never fires for a bound of 0.
func after(bound time.Duration) <-chan time.Time {
	if bound <= 0 {
		return nil
	}
	return time.After(bound)
}

func (x *exchange) ended(exit proc.Exit) *event.Fault {
	return agent.Ended{Exit: exit, Stderr: agent.Clip(x.stderr.String(), 2*maxStderrBytes)}.Fault(x.call)
}
