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
	return r.scan(from, func(e event.Event) bool {
		apply(e)
		return true
	})
}

func (r Run) scan(mark Mark, more func(event.Event) bool) (Mark, error) {
	file, err := os.Open(r.Path())
	if err != nil {
		return mark, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(mark.Offset, io.SeekStart); err != nil {
		return mark, err
	}
	lines := bufio.NewReaderSize(file, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			if endChanged(line, mark) {
				return mark, &DamageError{File: r.Path(), Line: mark.Seq + 1, Err: errors.New("the record's line end was changed")}
			}
			return mark, nil
		} else if err != nil {
			return mark, err
		}
		var e event.Event
		rest, next, err := unseal(line, mark)
		if err == nil {
			e, err = decode(rest)
		}
		if err != nil {
			return mark, &DamageError{File: r.Path(), Line: mark.Seq + 1, Err: err}
		}
		if mark = next; !more(e) {
			return mark, nil
		}
	}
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
	var started *event.RunStarted
	if _, err := r.scan(Mark{}, func(e event.Event) bool {
		started, _ = e.Fact.(*event.RunStarted)
		r.Began = e.Time
		return false
	}); err != nil {
		return err
	}
	if started == nil {
		return fs.ErrNotExist
	}
	info, err := os.Stat(r.Path())
	if err != nil {
		return err
	}
	r.Started, r.Modified = *started, info.ModTime()
	return nil
}
