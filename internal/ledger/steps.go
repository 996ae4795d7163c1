package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"pawl/internal/event"
)

const stepsDir = "steps"

// Trace names a file that is kept beside a step's receipt.
type Trace string

// The traces of an agent call.
const (
	// Stream is the agent's raw output.
	Stream Trace = ".stream"
	// Transcript is what it said and did, one JSON object a line.
	Transcript Trace = ".transcript"
	// Conversation lets an unfinished call go on where it stopped.
	Conversation Trace = ".conversation"
	// Answer is the call's outcome, kept from the moment that it is known.
	Answer Trace = ".answer"
)

// TracePath is where a trace of a key lies.
func (r Run) TracePath(key event.Key, trace Trace) string {
	return filepath.Join(r.Dir, stepsDir, string(key)+string(trace))
}

// SaveTrace stores a trace atomically.
func SaveTrace[T any](r Run, key event.Key, trace Trace, value *T) error {
	_, err := writeJSON(r.TracePath(key, trace), value)
	return err
}

// LoadTrace gives a stored trace, or nil if there is none.
func LoadTrace[T any](r Run, key event.Key, trace Trace) (*T, error) {
	value, _, err := readJSON[T](r.TracePath(key, trace))
	return value, err
}

// DropTrace removes a trace if it exists.
func (r Run) DropTrace(key event.Key, trace Trace) error {
	if err := os.Remove(r.TracePath(key, trace)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// TraceLog appends to a trace, creating it on the first write. A log is an aid
// to people, so failing to write one never disturbs the agent.
type TraceLog struct {
	path string
	mu   sync.Mutex
	file *os.File
}

// Log opens a trace for appending.
func (r Run) Log(key event.Key, trace Trace) *TraceLog {
	return &TraceLog{path: r.TracePath(key, trace)}
}

// Write never fails.
func (l *TraceLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil && l.path != "" && len(p) > 0 {
		l.file, _ = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
	}
	if l.file != nil {
		_, _ = l.file.Write(p)
	}
	return len(p), nil
}

// Close ends the log; later writes are dropped.
func (l *TraceLog) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		_ = l.file.Close()
	}
	l.file, l.path = nil, ""
}
