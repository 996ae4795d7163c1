package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

// scalar is a value written as one piece of text.
type scalar struct {
	// tag is the YAML type that the value is written back as.
	tag   string
	set   func(text string) error
	get   func() string
	shape func() *jsonschema.Schema
}

func (s scalar) read(r *reader, field string, n *yaml.Node) {
	if n.Kind != yaml.ScalarNode {
		r.fail(field, `must be a single value; put quotes around text that holds ": " or starts with { or [`)
	} else if err := s.set(n.Value); err != nil {
		r.fail(field, "%v", err)
	}
}

func (s scalar) node() *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: s.tag, Value: s.get()}
}

func (s scalar) schema() *jsonschema.Schema { return s.shape() }

func (scalar) child(string) (part, error) {
	return part{}, errors.New("unknown key; the one before it holds a single value")
}

// rule checks a piece of text and gives the form in which it is stored.
type rule func(text string) (string, error)

func text[S ~string](into *S, rules ...rule) scalar {
	return scalar{
		tag: "!!str",
		get: func() string { return string(*into) },
		set: func(text string) (err error) {
			if strings.ContainsRune(text, 0) {
				return errors.New("holds a NUL character; remove it")
			}
			for _, check := range rules {
				text, err = check(text)
				if err != nil {
					return err
				}
			}
			*into = S(text)
			return nil
		},
		shape: func() *jsonschema.Schema { return &jsonschema.Schema{Type: "string"} },
	}
}

// word is text that people also write as a bare number or as true or false.
func word[S ~string](into *S, rules ...rule) scalar {
	s := text(into, rules...)
	s.shape = func() *jsonschema.Schema { return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}} }
	return s
}

func choice[S ~string](into *S, choices ...S) scalar {
	s := text(into, func(text string) (string, error) {
		for _, known := range choices {
			if strings.EqualFold(strings.TrimSpace(text), string(known)) {
				return string(known), nil
			}
		}
		return "", fmt.Errorf("%.60q is not allowed; %s", text, Hint(S(text), choices))
	})
	s.shape = func() *jsonschema.Schema {
		shape := &jsonschema.Schema{Type: "string"}
		for _, known := range choices {
			shape.Enum = append(shape.Enum, string(known))
		}
		return shape
	}
	return s
}

func flag(into *bool) scalar {
	return scalar{
		tag: "!!bool",
		get: func() string { return strconv.FormatBool(*into) },
		set: func(text string) error {
			switch strings.ToLower(strings.TrimSpace(text)) {
			case "true", "yes", "on":
				*into = true
			case "false", "no", "off":
				*into = false
			default:
				return fmt.Errorf("%.60q is not allowed; use true or false", text)
			}
			return nil
		},
		shape: func() *jsonschema.Schema { return &jsonschema.Schema{Type: "boolean"} },
	}
}

// count is a whole number from 1 to most.
func count(into *int, most int) scalar {
	return scalar{
		tag: "!!int",
		get: func() string { return strconv.Itoa(*into) },
		set: func(text string) error {
			n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(text), ".0"))
			if err != nil || n < 1 || n > most {
				return fmt.Errorf("%.60q is not allowed; use a whole number from 1 to %d", text, most)
			}
			*into = n
			return nil
		},
		shape: func() *jsonschema.Schema {
			return &jsonschema.Schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(most))}
		},
	}
}

func dollars(into *float64) scalar {
	return scalar{
		get: func() string { return strconv.FormatFloat(*into, 'f', -1, 64) },
		set: func(text string) error {
			amount, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
			if err != nil || math.Signbit(amount) || math.IsNaN(amount) || math.IsInf(amount, 0) {
				return fmt.Errorf("%.60q is not an amount of dollars; write it like 12.50, or 0 for no cap", text)
			}
			*into = amount
			return nil
		},
		shape: func() *jsonschema.Schema { return &jsonschema.Schema{Type: "number", Minimum: new(0.0)} },
	}
}

func duration(into *time.Duration) scalar {
	return scalar{
		tag: "!!str",
		get: func() string { return FormatDuration(*into) },
		set: func(text string) error {
			d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
			if err != nil || d <= 0 {
				return fmt.Errorf(
					"%.60q is not a duration above zero; write it with a unit, like 90s, 15m or 1h30m", text)
			}
			*into = d
			return nil
		},
		shape: func() *jsonschema.Schema {
			return &jsonschema.Schema{Type: "string", Pattern: `^([0-9.]+ ?(ns|us|ms|s|m|h) ?)+$`}
		},
	}
}

// FormatDuration writes d as pawl.yaml does: in minutes where they are whole.
func FormatDuration(d time.Duration) string {
	if d > 0 && d%time.Minute == 0 {
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

// share is a part of a whole, written as 0.8 or as 80%.
func share(into *float64) scalar {
	return scalar{
		get: func() string { return strconv.FormatFloat(*into, 'f', -1, 64) },
		set: func(text string) error {
			number, isPercentage := strings.CutSuffix(strings.TrimSpace(text), "%")
			part, err := strconv.ParseFloat(number, 64)
			if isPercentage {
				part /= 100
			}
			inRange := part >= 0 && part <= 1
			if err != nil || !inRange {
				return fmt.Errorf("%.60q is not a share; write it like 0.8 or 80%%, or 0 for no cap", text)
			}
			*into = part
			return nil
		},
		shape: func() *jsonschema.Schema {
			return &jsonschema.Schema{
				Types: []string{"number", "string"}, Minimum: new(0.0), Maximum: new(1.0), Pattern: `^[0-9.]+%$`,
			}
		},
	}
}
