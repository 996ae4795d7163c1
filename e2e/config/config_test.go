// Package config tests pawl init and pawl config.
package config_test

import (
	"testing"

	"pawl/internal/testkit/harness"
)

func TestScripts(t *testing.T) { harness.RunScripts(t, nil) }
