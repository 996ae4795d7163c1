package proc

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
)

// Tail keeps the first quarter and the last three quarters of a limit's worth
// of output. It is safe for concurrent use.
type Tail struct {
	mu                   sync.Mutex
	headLimit, tailLimit int
	head, tail           []byte
	total                int64
}

// NewTail returns a Tail that keeps limit bytes.
func NewTail(limit int) *Tail {
	return &Tail{headLimit: limit / 4, tailLimit: limit - limit/4}
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total += int64(len(p))
	room := min(t.headLimit-len(t.head), len(p))
	t.head = append(t.head, p[:room]...)
	t.tail = append(t.tail, lastBytes(p[room:], t.tailLimit)...)
	if len(t.tail) > 2*t.tailLimit {
		t.tail = append(t.tail[:0], lastBytes(t.tail, t.tailLimit)...)
	}
	return len(p), nil
}

// String returns what was kept, without invalid UTF-8, and with a line that
// marks any cut.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	tail, mark := lastBytes(t.tail, t.tailLimit), ""
	if cut := t.total - int64(len(t.head)+len(tail)); cut > 0 {
		mark = fmt.Sprintf("\n[... %d bytes cut ...]\n", cut)
	}
	return strings.ToValidUTF8(string(t.head)+mark+string(tail), "?")
}

func lastBytes(p []byte, n int) []byte { return p[max(0, len(p)-n):] }

// NewLines returns a writer that calls line for each line, without its "\n" or
// "\r\n"; the slice is valid only during the call. A line of more than limit
// bytes is dropped, and oversized, if not nil, is called once for it. Close
// delivers a last unterminated line.
func NewLines(limit int, line func([]byte), oversized func()) io.WriteCloser {
	return &lines{limit: limit, line: line, oversized: oversized}
}

type lines struct {
	limit     int
	line      func([]byte)
	oversized func()

	mu       sync.Mutex
	partial  []byte
	dropping bool
}

func (l *lines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		text, complete := bytes.CutSuffix(piece, []byte("\n"))
		l.add(text)
		if complete {
			l.end()
		}
	}
	return len(p), nil
}

func (l *lines) add(text []byte) {
	if l.dropping || len(text) == 0 {
		return
	}
	if len(l.partial)+len(trimReturn(text)) <= l.limit {
		l.partial = append(l.partial, text...)
		return
	}
	l.partial, l.dropping = nil, true
	if l.oversized != nil {
		l.oversized()
	}
}

func (l *lines) end() {
	if !l.dropping {
		l.line(trimReturn(l.partial))
	}
	l.partial, l.dropping = l.partial[:0], false
	if cap(l.partial) > 1<<20 {
		l.partial = nil // one huge line must not cost memory for the rest of the stream
	}
}

func (l *lines) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.partial) > 0 {
		l.end()
	}
	return nil
}

func trimReturn(text []byte) []byte { return bytes.TrimSuffix(text, []byte("\r")) }

// Capped returns a writer that passes limit bytes to w, then one note, and
// discards the rest. It is safe for concurrent use.
func Capped(w io.Writer, limit int64) io.Writer { return &capped{to: w, limit: limit} }

type capped struct {
	mu          sync.Mutex
	to          io.Writer
	limit, seen int64
}

func (c *capped) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := c.limit - c.seen
	c.seen += int64(len(p))
	switch {
	case room < 0:
		return len(p), nil
	case int64(len(p)) <= room:
		return c.to.Write(p)
	}
	if _, err := fmt.Fprintf(c.to, "%s\n[output past %d bytes was discarded]\n", p[:room], c.limit); err != nil {
		return 0, err
	}
	return len(p), nil
}
