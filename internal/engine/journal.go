package engine

import (
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/ledger"
)

// Observer sees each event, with the state just after it. The event is not yet
// stored, so the observer only works out what there is to say. It says that in
// announce, which is called once the event is on disk, and may be nil.
//
// Both are called on the loop, so they must not block, and must not keep the state.
type Observer func(*core.State, event.Event) (announce func())

// Journal keeps a run's state and its ledger in step. Only the holder of the
// run's lock may have one.
type Journal struct {
	State *core.State
	Run   ledger.Run
	// Observers hear of the facts recorded from now on.
	Observers []Observer

	writer  *ledger.Writer
	pending []event.Event
	// announcements wait for the pending events to be stored.
	announcements []func()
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
		e := j.State.Record(fact, time.Now().Round(0))
		j.pending = append(j.pending, e)
		for _, observe := range j.Observers {
			if announce := observe(j.State, e); announce != nil {
				j.announcements = append(j.announcements, announce)
			}
		}
	}
}

// Commit records any more facts, and stores all that are pending with one
// sync. After an error the state is ahead of the ledger, and is of no more use.
func (j *Journal) Commit(facts ...event.Fact) error {
	j.Record(facts...)
	if len(j.pending) == 0 {
		return nil
	}
	if err := j.writer.Append(j.pending...); err != nil {
		return err
	}
	for _, announce := range j.announcements {
		announce()
	}
	j.pending, j.announcements = j.pending[:0], nil
	return nil
}

// Close closes the ledger, dropping whatever was not committed.
func (j *Journal) Close() error { return j.writer.Close() }
