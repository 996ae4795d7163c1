package config

import (
	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"pawl/internal/config/yamledit"
)

// Get gives the value in force for a dotted key, in the form that Set takes: a
// single value as it is, and a list or a section as one line of YAML.
func (c *Config) Get(key string) (string, error) {
	shown := *c
	shown.Ladder = c.ladder(c.Roles.Builder)
	for _, role := range shown.Roles.all() {
		*role.agent = cmp.Or(*role.agent, None)
	}
	parts, err := shown.resolve(key)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(parts, func(p part) bool { return p.absent }) {
		return "", keyProblem(key, errors.New("is not set"))
	}
	n := parts[len(parts)-1].node()
	if n.Kind == yaml.ScalarNode {
		return n.Value, nil
	}
	return yamledit.Inline(n), nil
}
