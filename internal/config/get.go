package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"pawl/internal/config/yamledit"
)

// Shape says what a key holds.
type Shape string

// The shapes.
const (
	Single  Shape = "single"
	List    Shape = "list"
	Section Shape = "section" // pawl's own keys
	Table   Shape = "table"   // names that the user chooses
)

// Setting is one key and the value in force for it.
type Setting struct {
	// Value is in the form that Set takes: a single value as it is, and anything
	// else as one line of YAML.
	Value string
	Shape Shape
	// Choices lists the allowed values, where they are few.
	Choices []string
	// Children are the words that may follow in a dotted key.
	Children []string
}

// Get gives the setting that a dotted key names.
func (c *Config) Get(key string) (Setting, error) {
	parts, err := c.inForce().resolve(key)
	if err != nil {
		return Setting{}, err
	}
	if slices.ContainsFunc(parts, func(p part) bool { return p.absent }) {
		return Setting{}, keyProblem(key, errors.New("is not set"))
	}
	return describe(parts[len(parts)-1].value), nil
}

// Keys lists the top-level keys.
func Keys() []string { return describe(defaults().keys()).Children }

// inForce gives c with what it leaves implicit written as the file would write it.
func (c *Config) inForce() *Config {
	shown := *c
	shown.Ladder = c.ladder(c.Roles.Builder)
	for _, role := range shown.Roles.all() {
		*role.agent = cmp.Or(*role.agent, None)
	}
	return &shown
}

func describe(v value) Setting {
	n, schema := v.node(), v.schema()
	switch {
	case schema.Type == "boolean":
		return Setting{Value: n.Value, Shape: Single, Choices: []string{"true", "false"}}
	case n.Kind == yaml.ScalarNode:
		s := Setting{Value: n.Value, Shape: Single}
		for _, choice := range schema.Enum {
			s.Choices = append(s.Choices, fmt.Sprint(choice))
		}
		return s
	case schema.PropertyOrder != nil:
		return Setting{Value: yamledit.Inline(n), Shape: Section, Children: schema.PropertyOrder}
	case n.Kind == yaml.MappingNode:
		s := Setting{Value: yamledit.Inline(n), Shape: Table}
		for _, entry := range yamledit.Pairs(n) {
			s.Children = append(s.Children, entry.Key.Value)
		}
		return s
	}
	s := Setting{Value: yamledit.Inline(n), Shape: List}
	for i := range n.Content {
		s.Children = append(s.Children, fmt.Sprint(i))
	}
	return s
}
