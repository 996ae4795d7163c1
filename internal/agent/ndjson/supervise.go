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
	pulse, idle, timeout := newAlarm(patience), newAlarm(x.call.Idle), newAlarm(x.call.Timeout)
	defer pulse.Stop()
	defer idle.Stop()
	defer timeout.Stop()
	var fault *event.Fault
	for fault == nil {
		select {
		case <-done:
			return nil
		case <-x.beat:
			pulse.Restart()
		case <-x.active:
			idle.Restart()
		case <-pulse.rung:
			fault = agent.NewFault(event.CodeIdle,
				fmt.Sprintf("it missed %d heartbeats, due every %s", missedHeartbeats, c.spec.Heartbeat))
		case <-idle.rung:
			fault = x.ended(proc.Exit{Ending: proc.WentIdle})
		case <-timeout.rung:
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

// alarm rings once pawl has been awake for a bound, and never for a bound of 0.
type alarm struct {
	*proc.Timer
	rung <-chan struct{}
}

func newAlarm(bound time.Duration) alarm {
	rung := make(chan struct{})
	return alarm{Timer: proc.AfterAwake(bound, func() { close(rung) }), rung: rung}
}

func (x *exchange) ended(exit proc.Exit) *event.Fault {
	return agent.Ended{Exit: exit, Stderr: agent.Clip(x.stderr.String(), 2*maxStderrBytes)}.Fault(x.call)
}
