package event

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Payload is the part of a job or a result whose type depends on the kind of step: a pointer to a struct of plain data.
// One that was read from a ledger, a receipt or another machine stays JSON until someone who knows the type unpacks it.
type Payload struct {
	value   any
	encoded []byte
}

// Pack gives the payload that holds value.
func Pack[T any](value *T) Payload { return Payload{value: value} }

// Unpack gives what a payload holds, or a zero T if it holds nothing.
func Unpack[T any](p Payload) (*T, error) {
	if value, ok := p.value.(*T); ok {
		return value, nil
	}
	value := new(T)
	if p.value != nil {
		return nil, fmt.Errorf("a step has a %T where it needs a %T", p.value, value)
	}
	if len(p.encoded) == 0 {
		return value, nil
	}
	return value, json.Unmarshal(p.encoded, value)
}

// MarshalJSON gives a JSON object.
func (p Payload) MarshalJSON() ([]byte, error) {
	switch {
	case p.value != nil:
		return json.Marshal(p.value)
	case len(p.encoded) == 0:
		return []byte("{}"), nil
	}
	return p.encoded, nil
}

// UnmarshalJSON keeps the JSON for Unpack.
func (p *Payload) UnmarshalJSON(data []byte) error {
	*p = Payload{encoded: bytes.Clone(data)}
	return nil
}

// Equal reports whether two payloads are the same as JSON.
func (p Payload) Equal(other Payload) bool {
	mine, myErr := p.MarshalJSON()
	theirs, theirErr := other.MarshalJSON()
	return myErr == nil && theirErr == nil && bytes.Equal(mine, theirs)
}
