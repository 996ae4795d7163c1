package ledger

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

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
	return r.read(from, func(e event.Event) (more bool, err error) { return true, attempt(apply, e) })
}

// read checks the chain after mark, and hands each event to take for as long as that wants more.
func (r Run) read(mark Mark, take func(event.Event) (more bool, err error)) (Mark, error) {
	file, err := os.Open(r.Path())
	if err != nil {
		return mark, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(mark.Offset, io.SeekStart); err != nil {
		return mark, err
	}
	lines := bufio.NewReader(file)
	for more := true; more; {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && endChanged(line, mark):
			return mark, r.damage(mark, errors.New("the record's line end was changed"))
		case errors.Is(err, io.EOF):
			return mark, nil
		case err != nil:
			return mark, err
		}
		e, next, err := decode(line, mark)
		if err == nil {
			more, err = take(e)
		}
		if err != nil {
			return mark, r.damage(mark, err)
		}
		mark = next
	}
	return mark, nil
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

func (r Run) damage(after Mark, err error) error {
	return &DamageError{File: r.Path(), Line: after.Seq + 1, Err: err}
}

// endChanged tells a whole record with another byte for its line end from a
// torn one, which is only cut short, or filled up with zeros.
func endChanged(tail []byte, mark Mark) bool {
	if len(tail) == 0 || tail[len(tail)-1] == 0 {
		return false
	}
	tail[len(tail)-1] = '\n'
	_, sealed := mark.follow(tail)
	return sealed
}

// readHeader fills in the run from its first record.
func (r *Run) readHeader() error {
	var first event.Event
	_, err := r.read(Mark{}, func(e event.Event) (more bool, err error) {
		first = e
		return false, nil
	})
	if err != nil {
		return err
	}
	if first.Fact == nil {
		return fs.ErrNotExist
	}
	started, ok := first.Fact.(*event.RunStarted)
	if !ok {
		return r.damage(Mark{}, errors.New("the first record does not start a run"))
	}
	info, err := os.Stat(r.Path())
	if err != nil {
		return err
	}
	r.Started, r.Began, r.Modified = *started, first.Time, info.ModTime()
	return nil
}
