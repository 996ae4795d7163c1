package config

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"pawl/internal/testkit/must"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func manualExample(t *testing.T) string {
	_, example, _ := strings.Cut(readText(t, "../../docs/configuration.md"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

func TestCommittedSchemaIsCurrent(t *testing.T) {
	schema, err := Schema()
	if err != nil || string(schema) != readText(t, "../../schemas/pawl.schema.json") {
		t.Errorf("run: go run ./cmd/pawl config schema > schemas/pawl.schema.json (%v)", err)
	}
}

func TestSchemaJudgesFiles(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(readText(t, "../../schemas/pawl.schema.json")), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		manualExample(t): true, clean: true, "copy: .env": true,
		"jbos: 1": false, "jobs: 0": false, "ladder: [{thinking: hard}]": false, "timeouts: {idle: soon}": false,
	} {
		var data map[string]any
		if err := yaml.Unmarshal([]byte(text), &data); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(data); (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestManualExampleLoads(t *testing.T) {
	must.Equal(t, load(t, manualExample(t)).Roles, Roles{Builder: "claude", Reviewer: "mine", Planner: "claude"})
}

func leaves(key string, schema *jsonschema.Schema) []string {
	switch {
	case schema.Properties != nil:
		var keys []string
		for name, property := range schema.Properties {
			keys = append(keys, leaves(join(key, name), property)...)
		}
		return keys
	case schema.AdditionalProperties != nil:
		return leaves(key+".NAME", schema.AdditionalProperties)
	case schema.AnyOf != nil && schema.AnyOf[1].Properties != nil && key != "agents.NAME.ladder":
		return leaves(key+".N", schema.AnyOf[1])
	}
	return []string{key}
}

func TestManualHasEveryKeyOnceWithItsDefault(t *testing.T) {
	_, tables, _ := strings.Cut(readText(t, "../../docs/configuration.md"), "## Keys")
	c := load(t, "")
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|(?: `([^`]+)` \\|)?").FindAllStringSubmatch(tables, -1) {
		documented = append(documented, row[1])
		if setting, err := c.Get(row[1]); row[2] != "" && err == nil {
			must.Equal(t, row[2], setting.Value)
		}
	}
	must.Equal(t, slices.Sorted(slices.Values(documented)), slices.Sorted(slices.Values(leaves("", defaults().keys().schema()))))
}
