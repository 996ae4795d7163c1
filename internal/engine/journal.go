package engine

import (
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/ledger"
)

// Observer is told of each event, with the state just after it. It is called
// on the loop, so it must not block, and must not keep the state.
type Observer func(*core.State, event.Event)

// Journal keeps a run's state and its ledger in step. Only the holder of the
// run's lock may have one.
type Journal struct {
	State *core.State
	Run   ledger.Run
	// Observers hear of the facts recorded from now on.
	Observers []Observer

	writer  *ledger.Writer
	pending []event.Event
}

// Replay gives the state that a run's ledger describes, and where it ends.
func Replay(run ledger.Run) (*core.State, ledger.Mark, error) {
	state := core.New()
	end, err := run.Replay(ledger.Mark{}, state.Apply)
	return state, end, err
}

// OpenJournal replays a run and opens its ledger for appending.
func OpenJournal(run ledger.Run) (*Journal, error) {
	state, end, err := Replay(run)
	if err != nil {
		return nil, err
	}
	writer, err := run.Writer(end)
	if err != nil {
		return nil, err
	}
	return &Journal{State: state, Run: run, writer: writer}, nil
}

// Record applies facts. They are not stored, and must not be acted on, until Commit.
func (j *Journal) Record(facts ...event.Fact) {
	for _, fact := range facts {
		e := event.Event{Time: time.Now().Round(0), Fact: fact}
		j.State.Apply(e)
		j.pending = append(j.pending, e)
		for _, observe := range j.Observers {
			observe(j.State, e)
		}
	}
}

// Commit records any more facts, and stores all that are pending with one
// sync. After an error the state is ahead of the ledger, and is of no more use.
func (j *Journal) Commit(facts ...event.Fact) error {
	if j.Record(facts...); len(j.pending) == 0 {
		return nil
	}
	err := j.writer.Append(j.pending...)
	if err == nil {
		j.pending = j.pending[:0]
	}
	return err
}

// Close closes the ledger, dropping whatever was not committed.
func (j *Journal) Close() error { return j.writer.Close() }
