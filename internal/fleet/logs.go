package fleet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/view"
)

// noteLine gives a line of a transcript in pawl's own words.
func noteLine(at time.Time, text string) []byte {
	line, _ := json.Marshal(view.Activity{Time: at.UTC(), Kind: string(agent.Noted), Text: text})
	return append(line, '\n')
}

// linesAt gives the whole lines within length bytes of a log, from an offset; a negative one counts from the end.
func linesAt(path string, offset, length int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	if offset < 0 {
		offset = max(sizeOf(path)+offset, 0)
	}
	data := make([]byte, length)
	n, _ := file.ReadAt(data, offset)
	data = data[:n]
	if offset > 0 {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return data[:bytes.LastIndexByte(data, '\n')+1]
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// excerpt gives a log whole if it fits the limit, and otherwise its start, a note and its end.
func excerpt(path string, limit int64) []byte {
	size := sizeOf(path)
	if size <= limit {
		data, _ := os.ReadFile(path)
		return data
	}
	head, tail := linesAt(path, 0, limit/4), linesAt(path, -limit*3/4, limit*3/4)
	cut := time.Now()
	for line := range bytes.Lines(tail) {
		cut = timeOf(line)
		break
	}
	note := fmt.Sprintf("[%d bytes of the worker's log are left out]", size-int64(len(head)+len(tail)))
	return slices.Concat(head, noteLine(cut, note), tail)
}

func timeOf(line []byte) time.Time {
	var activity view.Activity
	_ = json.Unmarshal(line, &activity)
	return activity.Time
}

// transcript is the coordinator's copy of what an agent said on a worker. Its
// lines arrive in overlapping pieces, and each is kept once.
type transcript struct {
	records ledger.Run
	key     event.Key
	// tell hears of each new line.
	tell func(agent.Activity)

	seed maphash.Seed
	seen map[uint64]bool
	// latest is the time of the newest line, and disordered is set once an older one has followed it.
	latest     time.Time
	disordered bool
}

func openTranscript(records ledger.Run, key event.Key, tell func(agent.Activity)) *transcript {
	t := &transcript{records: records, key: key, tell: tell, seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
	kept, _ := os.ReadFile(records.TracePath(key, ledger.Transcript))
	t.learn(kept, func([]byte, view.Activity) {})
	return t
}

// learn calls fresh for each line that has not been seen.
func (t *transcript) learn(piece []byte, fresh func([]byte, view.Activity)) {
	for line := range bytes.Lines(piece) {
		var activity view.Activity
		sum := maphash.Bytes(t.seed, line)
		if t.seen[sum] || json.Unmarshal(line, &activity) != nil {
			continue
		}
		t.seen[sum] = true
		if activity.Time.Before(t.latest) {
			t.disordered = true
		} else {
			t.latest = activity.Time
		}
		fresh(line, activity)
	}
}

func (t *transcript) add(piece []byte) {
	log := t.records.Log(t.key, ledger.Transcript)
	defer log.Close()
	t.learn(piece, func(line []byte, activity view.Activity) {
		_, _ = log.Write(line)
		t.tell(agent.Activity{Kind: agent.ActivityKind(activity.Kind), Text: activity.Text})
	})
}

// finish adds the last piece, which may fill gaps between the heartbeats' pieces.
func (t *transcript) finish(piece []byte) {
	t.add(piece)
	if !t.disordered {
		return
	}
	path := t.records.TracePath(t.key, ledger.Transcript)
	data, err := os.ReadFile(path)
	if err != nil {
		return
	}
	lines := slices.Collect(bytes.Lines(data))
	slices.SortStableFunc(lines, func(a, b []byte) int { return timeOf(a).Compare(timeOf(b)) })
	// A log is an aid to people: out of order it still serves.
	_ = renameio.WriteFile(path, bytes.Join(lines, nil), 0o600)
}
