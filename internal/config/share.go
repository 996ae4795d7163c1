package config

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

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
