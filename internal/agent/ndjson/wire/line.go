package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// ErrOversized is a line that is longer than the protocol allows.
var ErrOversized = errors.New("a line longer than 256 KiB; send big things by path")

// Encode gives a message as one line, with its line end.
func Encode(message Message) ([]byte, error) {
	fields, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	line := fmt.Appendf(nil, "{\"kind\":%q,%s\n", message.kind(), fields[1:])
	if len(line) > MaxLineBytes {
		return nil, ErrOversized
	}
	return line, nil
}

// Parse reads one line. Its errors are short, and complete "the agent sent ...".
func Parse(line []byte) (Message, error) {
	if len(line) > MaxLineBytes {
		return nil, ErrOversized
	}
	if !utf8.Valid(line) {
		return nil, errors.New("a line that is not UTF-8")
	}
	var fields map[string]any
	if err := json.Unmarshal(line, &fields); err != nil {
		return nil, fmt.Errorf("a line that is not a JSON object: %.80q; stdout is for messages only", line)
	}
	name, _ := fields["kind"].(string)
	message := blank(Kind(name))
	if message == nil {
		return nil, fmt.Errorf("a message of the unknown kind %.40q; use one of %v", name, kinds)
	}
	known, err := schemas()
	if err != nil {
		return nil, err
	}
	err = known[Kind(name)].Validate(fields)
	if err == nil {
		err = json.Unmarshal(line, message)
	}
	if err != nil {
		return nil, fmt.Errorf("an invalid %s: %.400s", name, plainly(err))
	}
	return message, nil
}

// plainly keeps the innermost field that the validator names, and its complaint.
func plainly(err error) string {
	const step = "validating /properties/"
	text := strings.TrimPrefix(err.Error(), "validating root: ")
	if i := strings.LastIndex(text, step); i >= 0 {
		text = text[i+len(step):]
	}
	return strings.ReplaceAll(text, "/properties/", ".")
}
