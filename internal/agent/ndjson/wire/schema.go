package wire

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"pawl/internal/event"
)

// blank gives an empty message of a kind, or nil for a kind that does not exist.
func blank(kind Kind) Message {
	switch kind {
	case KindCommand:
		return new(Command)
	case KindEvent:
		return new(Event)
	case KindHeartbeat:
		return new(Heartbeat)
	case KindLog:
		return new(Log)
	}
	return nil
}

var kinds = []Kind{KindCommand, KindEvent, KindHeartbeat, KindLog}

// schemas are what Parse holds each line to. The published files are these.
var schemas = sync.OnceValues(func() (map[Kind]*jsonschema.Resolved, error) {
	resolved := map[Kind]*jsonschema.Resolved{}
	for _, kind := range kinds {
		schema, err := schemaOf(kind)
		if err == nil {
			resolved[kind], err = schema.Resolve(nil)
		}
		if err != nil {
			return nil, fmt.Errorf("build the schema for %s: %w", kind, err)
		}
	}
	return resolved, nil
})

func schemaOf(kind Kind) (*jsonschema.Schema, error) {
	options := &jsonschema.ForOptions{TypeSchemas: valueSchemas()}
	schema, err := jsonschema.ForType(reflect.TypeOf(blank(kind)).Elem(), options)
	if err != nil {
		return nil, err
	}
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = "pawl ndjson agent protocol: " + string(kind)
	schema.Properties["kind"] = enum(kind)
	schema.Required = slices.Insert(schema.Required, 0, "kind")
	schema.PropertyOrder = slices.Insert(schema.PropertyOrder, 0, "kind")
	if kind != KindCommand {
		allowExtraFields(schema)
	}
	return schema, nil
}

func valueSchemas() map[reflect.Type]*jsonschema.Schema {
	names := []EventName{Progress, ArtifactProduced, Failed}
	for _, ending := range endings {
		names = append(names, ending.Name)
	}
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time](): {Type: "string", Format: "date-time"},
		reflect.TypeFor[Object]():    {Types: []string{"object", "null"}},
		reflect.TypeFor[Checksum]():  {Type: "string", Pattern: "^sha256:[0-9a-f]{64}$"},
		reflect.TypeFor[EventName](): enum(names...),
		reflect.TypeFor[Status]():    enum(Starting, Ready, Busy, Stopping, Backoff),
		reflect.TypeFor[Level]():     enum(Info, Warn, Error),
		reflect.TypeFor[AgentType](): enum(
			TypeOf(event.Builder), TypeOf(event.Reviewer), TypeOf(event.SpecMaintainer), TypeOf(event.Planner)),
		reflect.TypeFor[event.Action](): enum(
			event.Implement, event.ImplementChanges, event.Review, event.UpdateSpec, event.Intake, event.TaskDiscovery),
	}
}

func enum[S ~string](values ...S) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// allowExtraFields lets agents say more than pawl reads.
func allowExtraFields(schema *jsonschema.Schema) {
	schema.AdditionalProperties = nil
	for _, property := range schema.Properties {
		allowExtraFields(property)
	}
	if schema.Items != nil {
		allowExtraFields(schema.Items)
	}
}
