package ledger

import (
	"errors"
	"fmt"
	"os"

	"pawl/internal/event"
)

// Writer appends to a ledger. Only the holder of the run's Lock may have one.
type Writer struct {
	file *os.File
	mark Mark
}

// Writer opens the ledger for appending at end, which Replay gave. A torn line after it is dropped.
func (r Run) Writer(end Mark) (*Writer, error) {
	file, err := os.OpenFile(r.Path(), os.O_WRONLY|os.O_APPEND, fileMode)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Size() != end.Offset {
		err = file.Truncate(end.Offset)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{file: file, mark: end}, nil
}

// Append stores the events and syncs them. Nothing that they announce may
// start before it has returned. If it fails, none of them is stored.
func (w *Writer) Append(events ...event.Event) error {
	var lines []byte
	mark := w.mark
	for _, e := range events {
		var err error
		if lines, mark, err = encode(lines, mark, e); err != nil {
			return err
		}
	}
	_, err := w.file.Write(lines)
	if err == nil {
		err = w.file.Sync()
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing the ledger: %w", err), w.file.Truncate(w.mark.Offset))
	}
	w.mark = mark
	return nil
}

// Close closes the ledger.
func (w *Writer) Close() error { return w.file.Close() }
