package config

import (
	"encoding/json"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema gives the JSON Schema of pawl.yaml, for editors.
func Schema() ([]byte, error) {
	schema := defaults().keys().schema()
	schema.Schema = "http://json-schema.org/draft-07/schema#"
	schema.Title = FileName
	data, err := json.MarshalIndent(schema, "", "  ")
	return append(data, '\n'), err
}

func (s section) schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, k := range s {
		property := k.value.schema()
		property.Description = k.doc
		if single, ok := k.value.(scalar); ok {
			property.Default = single.fallback()
		}
		schema.Properties[k.name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, k.name)
	}
	return schema
}

// fallback gives what is stored as JSON, or nil for a default that is worked out later.
func (s scalar) fallback() json.RawMessage {
	switch stored := s.get(); {
	case stored == "" || stored == "0s" || s.tag == "!!int" && stored == "0":
		return nil
	case s.tag == "!!str":
		return json.RawMessage(strconv.Quote(stored))
	default:
		return json.RawMessage(stored)
	}
}
