package web_test

import (
	"testing"

	"pawl/internal/testkit/harness"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	harness.RunScripts(t, nil)
}
