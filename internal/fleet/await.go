package fleet

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"pawl/internal/event"
)

// firstLook is how long a step runs before the coordinator asks which worker has it.
const firstLook = 500 * time.Millisecond

// ending is how an activity ended.
type ending struct {
	report *report
	err    error
}

func (d *dispatch) activity() client.ActivityHandle {
	return d.client.GetActivityHandle(client.GetActivityHandleOptions{ActivityID: d.id})
}

// await waits for the activity's report, and meanwhile follows its heartbeats.
func (d *dispatch) await(ctx context.Context) (*report, error) {
	waiting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	ended := make(chan ending, 1)
	go func() { ended <- d.poll(waiting) }()
	pace, lastHealthy := d.header.Pace, time.Now()
	for pause := min(firstLook, pace.beat()); ; pause = pace.beat() {
		select {
		case end := <-ended:
			return d.conclude(end)
		case <-ctx.Done():
			return d.recall(waiting, ended, ctx.Err())
		case <-time.After(pause):
		}
		switch trouble := d.look(ctx); {
		case trouble == nil || ctx.Err() != nil || len(ended) > 0:
			lastHealthy = time.Now()
		case time.Since(lastHealthy) < pace.patience():
			d.warn(trouble)
		case trouble.Code == event.CodeFleetUnreachable:
			return nil, trouble
		default:
			// No worker that comes later must run what may by then have been done here.
			return d.recall(waiting, ended, trouble)
		}
	}
}

// poll waits for the activity to end, through any outage of the server.
func (d *dispatch) poll(ctx context.Context) ending {
	for {
		var done report
		err := d.activity().Get(ctx, &done)
		if !isOutage(err) {
			return ending{&done, err}
		}
		select {
		case <-ctx.Done():
			return ending{err: ctx.Err()}
		case <-time.After(d.header.Pace.beat()):
		}
	}
}

// isOutage reports whether a call failed without learning anything about its activity.
func isOutage(err error) bool {
	return is[serviceerror.ServiceError](err) && !is[*serviceerror.NotFound](err) ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

func (d *dispatch) conclude(end ending) (*report, error) {
	if end.err == nil {
		return end.report, nil
	}
	// The id of an activity that the server does not know is still free, and a start may be on its way.
	d.spent = !is[*serviceerror.NotFound](end.err)
	if fault := refused(end.err); fault != nil {
		return nil, fault
	}
	return nil, workerLost(end.err)
}

// recall cancels the activity, and waits for its worker to hand in what it has. Without a report it gives why.
func (d *dispatch) recall(ctx context.Context, ended <-chan ending, why error) (*report, error) {
	bounded, cancel := context.WithTimeout(ctx, callTimeout/2)
	defer cancel()
	err := d.activity().Cancel(bounded, client.CancelActivityOptions{Reason: why.Error()})
	unheard := is[*serviceerror.NotFound](err) || bounded.Err() != nil
	if unheard && len(ended) == 0 {
		return nil, why
	}
	select {
	case end := <-ended:
		if done, err := d.conclude(end); !is[*temporal.CanceledError](end.err) {
			return done, err
		}
	case <-time.After(max(d.header.Pace.silence(), stopGrace)):
	}
	return nil, why
}

// look finds out who has the step and what its agent has said. It gives the trouble, if there is any.
func (d *dispatch) look(ctx context.Context) *event.Fault {
	bounded, cancel := context.WithTimeout(ctx, min(d.header.Pace.silence(), callTimeout))
	defer cancel()
	found, err := d.activity().Describe(bounded, client.DescribeActivityOptions{IncludeHeartbeatDetails: true})
	if err != nil {
		return unreachable(d.settings, err)
	}
	if found.RunState == enums.PENDING_ACTIVITY_STATE_SCHEDULED {
		// A long queue is no trouble while any worker is there.
		if time.Since(found.ScheduleTime) < d.header.Pace.silence() {
			return nil
		}
		return d.callRoll(ctx)
	}
	if worker := found.LastWorkerIdentity; worker != "" && worker != d.worker {
		d.worker = worker
		d.Taken(&d.job.Step, worker)
	}
	var piece []byte
	if found.GetHeartbeatDetails(&piece) == nil {
		d.transcript.add(piece)
	}
	return nil
}
