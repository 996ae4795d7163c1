// Package notify tells people, by webhook or command, when a run ends, fails
// or needs them. Nothing that it does can hold a run up or change its outcome.
package notify

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/ledger"
)

const (
	// Patience is the usual bound on one delivery, and on the wait for the last ones.
	Patience = 10 * time.Second
	// backlog is how many messages may wait for one target.
	backlog = 100
)

// Options say whom to tell.
type Options struct {
	Targets []config.Notify
	// Dir is where commands run.
	Dir      string
	Patience time.Duration
	// Log is told of each delivery that failed. It must not block.
	Log func(string)
}

// Notifier sends a run's notifications, to each target in order.
type Notifier struct {
	Options
	causes  *causes
	queues  []chan *Message
	senders sync.WaitGroup
	giveUp  context.CancelFunc
	// open is set while the stored events say that a process drives the run.
	open bool
}

// Start begins with a run that has just been opened. What an earlier process had cause to say is not said again.
func Start(run ledger.Run, opts Options) (*Notifier, error) {
	n, s, untold, err := catchUp(run, opts)
	if err == nil {
		n.tell(messagesOf(s, untold))
	}
	return n, err
}

// TellSeries says why a series of pull requests that has just ended waits, if
// that is news. All else, its units' runs have told. whole includes those runs.
func TellSeries(series ledger.Run, whole *core.State, opts Options) error {
	n, s, untold, err := catchUp(series, opts)
	if err != nil {
		return err
	}
	defer n.Close(s)
	for _, c := range untold {
		if c.task == "" && !c.ended {
			m, all := messageOf(s, c), messageOf(whole, c)
			m.CostUSD, m.Tasks = all.CostUSD, all.Tasks
			n.enqueue(&m)
		}
	}
	return nil
}

// catchUp starts the senders, and gives the run's state with the causes since it was last opened.
func catchUp(run ledger.Run, opts Options) (*Notifier, *core.State, []cause, error) {
	n := &Notifier{Options: opts, causes: newCauses()}
	s := core.New()
	var untold []cause
	if _, err := run.Replay(ledger.Mark{}, func(e event.Event) {
		s.Apply(e)
		if _, opened := e.Fact.(*event.RunOpened); opened {
			untold = nil
		}
		untold = append(untold, n.causes.see(s, e)...)
	}); err != nil {
		return nil, nil, nil, err
	}
	n.open = n.causes.open
	var ctx context.Context
	ctx, n.giveUp = context.WithCancel(context.Background())
	for i := range n.Targets {
		queue := make(chan *Message, backlog)
		n.queues = append(n.queues, queue)
		n.senders.Go(func() { n.send(ctx, i, queue) })
	}
	return n, s, untold, nil
}

// Observe is an engine.Observer.
func (n *Notifier) Observe(s *core.State, e event.Event) (announce func()) {
	messages := messagesOf(s, n.causes.see(s, e))
	open := n.causes.open
	return func() {
		n.open = open
		n.tell(messages)
	}
}

// Close waits, for a bounded time, until all is sent. A run that was never
// closed was ended by a failure of pawl's own, which is told too.
func (n *Notifier) Close(s *core.State) {
	if n.open {
		m := messageOf(s, causeOfEnd(s, config.OnFailed))
		m.Code = event.CodeInternal
		n.enqueue(&m)
	}
	for _, queue := range n.queues {
		close(queue)
	}
	defer n.giveUp()
	defer time.AfterFunc(n.Patience, n.giveUp).Stop()
	n.senders.Wait()
}

func messagesOf(s *core.State, found []cause) []Message {
	messages := make([]Message, len(found))
	for i, c := range found {
		messages[i] = messageOf(s, c)
	}
	return messages
}

func (n *Notifier) tell(messages []Message) {
	for i := range messages {
		n.enqueue(&messages[i])
	}
}

func (n *Notifier) enqueue(m *Message) {
	for i, target := range n.Targets {
		if !slices.Contains(target.On, m.Event) {
			continue
		}
		select {
		case n.queues[i] <- m:
		default:
			n.failed(i, m, "too many are waiting for it")
		}
	}
}

func (n *Notifier) send(ctx context.Context, target int, queue <-chan *Message) {
	for m := range queue {
		ctx, cancel := context.WithTimeout(ctx, n.Patience)
		if err := deliver(ctx, n.Targets[target], n.Dir, m); err != nil {
			n.failed(target, m, err.Error())
		}
		cancel()
	}
}

func (n *Notifier) failed(target int, m *Message, why string) {
	n.Log(fmt.Sprintf("notify.%d did not get the %q notification: %s", target, m.Event, why))
}
