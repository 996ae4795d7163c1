package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"pawl/internal/config/yamledit"
	"pawl/internal/plan"
)

// Set gives the document with a dotted key set. A single value is taken as it
// is, a section as YAML, and a list as YAML in brackets or as its only item. A
// change that would add an error is refused with plan.Problems; errors elsewhere
// do not count, so that a broken file can be repaired one key at a time.
func (d Document) Set(key, text string) (Document, error) {
	return d.change(key, func(v value) (*yaml.Node, error) { return typed(v, text) })
}

// SetData is Set for a list or a section that is held as data.
func (d Document) SetData(key string, data any) (Document, error) {
	return d.change(key, func(value) (*yaml.Node, error) {
		text, err := json.Marshal(data)
		if err != nil {
			return nil, err
		}
		return parseValue(string(text))
	})
}

// Unset gives the document without a dotted key, whose default then applies.
func (d Document) Unset(key string) (Document, error) {
	return d.change(key, func(value) (*yaml.Node, error) { return nil, nil })
}

// Editable says why no key of the document can be changed, if that is so.
func (d Document) Editable() error {
	top, problems := parse([]byte(d.text))
	if problems == nil {
		problems = newerVersion(top)
	}
	if problems == nil && !utf8.ValidString(d.text) {
		problems = fileProblem(0, "can be changed only as UTF-8; save it as UTF-8")
	}
	if problems != nil {
		return problems
	}
	return nil
}

func (d Document) change(key string, build func(value) (*yaml.Node, error)) (Document, error) {
	if err := d.Editable(); err != nil {
		return d, err
	}
	c, before := d.Config()
	parts, err := c.inForce().resolve(key)
	if err != nil {
		return d, err
	}
	field, path := pathOf(parts)
	n, err := build(parts[len(parts)-1].value)
	text := d.text
	if err == nil {
		text, err = spellOutList(text, parts, path)
	}
	if err == nil {
		text, err = yamledit.Put(text, path, n)
	}
	if err == nil && len(text) > plan.MaxFileBytes {
		err = fmt.Errorf("would make the file larger than %d MiB", plan.MaxFileBytes>>20)
	}
	if err != nil {
		return d, keyProblem(field, err)
	}
	_, after := d.WithText(text).Config()
	if added := newErrors(before, after, field); added != nil {
		return d, added
	}
	return d.WithText(text), nil
}

// spellOutList writes down a list that is in force by default, so that changing
// one of its items keeps the others.
func spellOutList(text string, parts []part, path []yamledit.Step) (string, error) {
	top, _ := parse([]byte(text))
	for i := 1; i < len(parts); i++ {
		if !parts[i].indexed {
			continue
		}
		held, written := parts[i-1].node(), yamledit.Target(yamledit.LookUp(top, path[:i]))
		if len(held.Content) > 0 && (yamledit.IsNull(written) || len(yamledit.Items(written)) < len(held.Content)) {
			return yamledit.Put(text, path[:i], held)
		}
	}
	return text, nil
}

func pathOf(parts []part) (field string, path []yamledit.Step) {
	for _, p := range parts {
		step := yamledit.Step{Key: p.name}
		if p.indexed {
			step.Index, _ = strconv.Atoi(p.name)
		} else {
			step.Matches = func(written string) bool { return written == p.name || p.loose && sameKey(written, p.name) }
		}
		field = join(field, p.name)
		path = append(path, step)
	}
	return field, path
}

// newErrors gives the errors that a change of field is to blame for. They have
// no line, since the text that they are in is never saved.
func newErrors(before, after plan.Problems, field string) plan.Problems {
	known := map[string]bool{}
	for _, p := range before {
		known[p.Field] = known[p.Field] || p.Severity == plan.Error
	}
	var added plan.Problems
	for _, p := range after {
		if p.Severity == plan.Error && (!known[p.Field] || strings.HasPrefix(p.Field+".", field+".")) {
			p.Line = 0
			added = append(added, p)
		}
	}
	return added
}

// typed reads text from a command line or a form as the kind of value that v is.
func typed(v value, text string) (*yaml.Node, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the value is not UTF-8 text")
	}
	held := v.node()
	switch start := strings.TrimSpace(text); {
	case held.Kind == yaml.ScalarNode && held.Tag == "!!str":
		return yamledit.Text(text), nil
	case held.Kind == yaml.ScalarNode:
		err := v.(scalar).set(text)
		return v.node(), err
	case held.Kind == yaml.MappingNode || strings.HasPrefix(start, "["):
		return parseValue(text)
	case start == "":
		return &yaml.Node{Kind: yaml.SequenceNode}, nil
	}
	first, _ := v.child("0")
	item, err := typed(first.value, text)
	return &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}, err
}

func parseValue(text string) (*yaml.Node, error) {
	n, problems := parse([]byte(text))
	if problems != nil {
		return nil, errors.New("the value: " + problems[0].Message)
	}
	unquote(n)
	return n, nil
}

// unquote leaves it to the writer to quote only the text that needs it.
func unquote(n *yaml.Node) {
	n.Style = 0
	for _, child := range n.Content {
		unquote(child)
	}
}
