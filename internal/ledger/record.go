package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"pawl/internal/event"
)

// A record is one line:
//
//	{"seq":1,"time":"…","type":"…","data":{…},"hash":"…"}
//
// Its hash covers the hash before it and every byte of the line up to "hash".
const (
	hashKey    = `,"hash":"`
	recordEnd  = "\"}\n"
	sealLength = len(hashKey) + 2*sha256.Size + len(recordEnd)
)

// Mark is a place in a ledger: just after record Seq. The zero Mark is the start.
type Mark struct {
	Seq    int    `json:"seq"`
	Offset int64  `json:"offset"`
	Hash   string `json:"hash"`
}

func (m Mark) after(body []byte) Mark {
	sum := sha256.New()
	sum.Write([]byte(m.Hash))
	sum.Write(body)
	return Mark{Seq: m.Seq + 1, Offset: m.Offset + int64(len(body)+sealLength), Hash: hex.EncodeToString(sum.Sum(nil))}
}

// follow gives the mark after a whole line, and whether that line ends with the hash that it should.
func (m Mark) follow(line []byte) (next Mark, sealed bool) {
	body := line[:max(0, len(line)-sealLength)]
	next = m.after(body)
	return next, string(line[len(body):]) == next.seal()
}

// seal is how the record before the mark ends.
func (m Mark) seal() string { return hashKey + m.Hash + recordEnd }

// record is a line without its hash.
type record struct {
	Seq  int            `json:"seq"`
	Time time.Time      `json:"time"`
	Type event.Type     `json:"type"`
	Data jsontext.Value `json:"data"`
}

// encode appends the record that follows m.
func encode(out []byte, m Mark, e event.Event) ([]byte, Mark, error) {
	data, err := json.Marshal(e.Fact)
	if err != nil {
		return out, m, err
	}
	object, err := json.Marshal(record{Seq: m.Seq + 1, Time: e.Time.UTC(), Type: e.Fact.Type(), Data: data})
	if err != nil {
		return out, m, err
	}
	body := bytes.TrimSuffix(object, []byte("}"))
	next := m.after(body)
	return append(append(out, body...), next.seal()...), next, nil
}

// decode reads the whole line that follows m, and gives the mark after it.
func decode(line []byte, m Mark) (event.Event, Mark, error) {
	var r record
	unreadable := jsonv2.Unmarshal(line, &r)
	next, sealed := m.follow(line)
	switch {
	case unreadable == nil && r.Seq != next.Seq:
		return event.Event{}, m, fmt.Errorf("this is not record %d: lines were removed, moved or changed", next.Seq)
	case !sealed:
		return event.Event{}, m, errors.New("the record does not match its hash")
	case unreadable != nil:
		return event.Event{}, m, unreadable
	}
	fact, err := r.fact()
	return event.Event{Time: r.Time, Fact: fact}, next, err
}

func (r *record) fact() (event.Fact, error) {
	fact, known := event.NewFact(r.Type)
	if !known {
		return nil, fmt.Errorf("this pawl does not know records of type %q; upgrade it", r.Type)
	}
	if err := jsonv2.Unmarshal(r.Data, fact, jsonv1.FormatDurationAsNano(true)); err != nil {
		return nil, err
	}
	if started, ok := fact.(*event.RunStarted); ok && started.Format > event.FormatVersion {
		return nil, fmt.Errorf("the ledger has format %d and this pawl reads up to %d; upgrade it",
			started.Format, event.FormatVersion)
	}
	return fact, event.Check(fact)
}
