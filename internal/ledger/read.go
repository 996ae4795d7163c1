package ledger

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"pawl/internal/event"
)

// DamageError says where a ledger cannot be read.
type DamageError struct {
	File string
	Line int
	Err  error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

// Replay gives each event after from to apply, and returns where it got to. A
// last line without its end is not a record yet, so a live ledger can be
// followed by calling Replay again.
func (r Run) Replay(from Mark, apply func(event.Event)) (Mark, error) {
	// Decoding is most of the work, so it goes on beside the reading and the applying.
	batches, stop := make(chan *batch, runtime.GOMAXPROCS(0)), make(chan struct{})
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(stop)
	var unreadable error
	workers.Go(func() {
		defer close(batches)
		unreadable = r.scan(from, batchRecords, func(b *batch) bool {
			workers.Go(b.decode)
			select {
			case batches <- b:
				return true
			case <-stop:
				return false
			}
		})
	})
	for b := range batches {
		<-b.decoded
		for i, e := range b.events {
			if err := attempt(apply, e); err != nil {
				return from, r.damage(from, err)
			}
			from = b.ends[i]
		}
		if b.err != nil {
			return from, r.damage(from, b.err)
		}
	}
	return from, unreadable
}

// attempt reports a fact that cannot be applied, such as the result of a step
// that never started. Hashes prove only that a line is as it was written.
func attempt(apply func(event.Event), e event.Event) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this %s record does not follow from those before it (%v)", e.Fact.Type(), cause)
		}
	}()
	apply(e)
	return nil
}

const batchRecords = 256

// batch is some records whose hashes hold. events stops short at err.
type batch struct {
	records [][]byte
	ends    []Mark
	events  []event.Event
	err     error
	decoded chan struct{}
}

func (b *batch) decode() {
	defer close(b.decoded)
	for _, record := range b.records {
		e, err := decode(record)
		if b.err = err; err != nil {
			return
		}
		b.events = append(b.events, e)
	}
}

func (r Run) damage(after Mark, err error) error {
	return &DamageError{File: r.Path(), Line: after.Seq + 1, Err: err}
}

// scan checks the chain after mark, and hands on the records in batches of a size.
func (r Run) scan(mark Mark, size int, more func(*batch) bool) error {
	file, err := os.Open(r.Path())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(mark.Offset, io.SeekStart); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(file, 64<<10)
	for err == nil {
		b := &batch{decoded: make(chan struct{})}
		for len(b.records) < size && err == nil {
			var record []byte
			if record, mark, err = r.nextRecord(lines, mark); err == nil {
				b.records, b.ends = append(b.records, record), append(b.ends, mark)
			}
		}
		if len(b.records) > 0 && !more(b) {
			return nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r Run) nextRecord(lines *bufio.Reader, mark Mark) ([]byte, Mark, error) {
	line, err := lines.ReadBytes('\n')
	if errors.Is(err, io.EOF) && endChanged(line, mark) {
		return nil, mark, r.damage(mark, errors.New("the record's line end was changed"))
	} else if err != nil {
		return nil, mark, err
	}
	record, next, err := unseal(line, mark)
	if err != nil {
		return nil, mark, r.damage(mark, err)
	}
	return record, next, nil
}

// endChanged tells a whole record with another byte for its line end from a
// torn one, which is only cut short, or filled up with zeros.
func endChanged(tail []byte, mark Mark) bool {
	if len(tail) == 0 || tail[len(tail)-1] == 0 {
		return false
	}
	tail[len(tail)-1] = '\n'
	_, _, err := unseal(tail, mark)
	return err == nil
}

// readHeader fills in the run from its first record.
func (r *Run) readHeader() error {
	var first event.Event
	var damage error
	if err := r.scan(Mark{}, 1, func(b *batch) bool {
		first, damage = decode(b.records[0])
		return false
	}); err != nil {
		return err
	} else if damage != nil {
		return r.damage(Mark{}, damage)
	}
	started, ok := first.Fact.(*event.RunStarted)
	if first.Fact == nil {
		return fs.ErrNotExist
	} else if !ok {
		return r.damage(Mark{}, errors.New("the first record does not start a run"))
	}
	info, err := os.Stat(r.Path())
	if err != nil {
		return err
	}
	r.Started, r.Began, r.Modified = *started, first.Time, info.ModTime()
	return nil
}
