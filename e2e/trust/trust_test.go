// Package trust_test holds the real binary to its word that exit 0 means the work is done and the branch is sound.
package trust_test

import (
	"testing"

	"pawl/internal/testkit/harness"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	harness.RunScripts(t, harness.StandInCommands)
}
