package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	// It decodes in half the time, which a long ledger notices.
	jsonv2 "github.com/go-json-experiment/json"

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

func (m Mark) opening() []byte {
	return append(strconv.AppendInt([]byte(`{"seq":`), int64(m.Seq+1), 10), `,"time":"`...)
}

// encode appends the record that follows m.
func encode(out []byte, m Mark, e event.Event) ([]byte, Mark, error) {
	data, err := json.Marshal(e.Fact)
	if err != nil {
		return out, m, err
	}
	start := len(out)
	out = e.Time.UTC().AppendFormat(append(out, m.opening()...), time.RFC3339Nano)
	out = fmt.Appendf(out, `","type":"%s","data":%s`, e.Fact.Type(), data)
	m = m.after(out[start:])
	return append(out, hashKey+m.Hash+recordEnd...), m, nil
}

// unseal checks that a whole line is the record that follows m, and gives it
// from its time onwards.
func unseal(line []byte, m Mark) ([]byte, Mark, error) {
	body := line[:max(0, len(line)-sealLength)]
	rest, inOrder := bytes.CutPrefix(body, m.opening())
	if !inOrder {
		return nil, m, fmt.Errorf("this is not record %d: lines were removed, moved or changed", m.Seq+1)
	}
	m = m.after(body)
	if string(line[len(body):]) != hashKey+m.Hash+recordEnd {
		return nil, m, errors.New("the record does not match its hash")
	}
	return rest, m, nil
}

func decode(rest []byte) (event.Event, error) {
	stamp, rest, _ := bytes.Cut(rest, []byte(`","type":"`))
	name, data, _ := bytes.Cut(rest, []byte(`","data":`))
	fact, known := event.NewFact(event.Type(name))
	if !known {
		return event.Event{}, fmt.Errorf("this pawl does not know records of type %q; upgrade it", name)
	}
	e := event.Event{Fact: fact}
	if err := errors.Join(e.Time.UnmarshalText(stamp), jsonv2.Unmarshal(data, fact)); err != nil {
		return e, err
	}
	if started, ok := fact.(*event.RunStarted); ok && started.Format > event.FormatVersion {
		return e, fmt.Errorf("the ledger has format %d and this pawl reads up to %d; upgrade it", started.Format, event.FormatVersion)
	}
	return e, event.Check(fact)
}
