// Package trust_test holds the real binary to its word that exit 0 means the work is done and the branch is sound.
package trust_test

import (
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pawl/internal/testkit/harness"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	commands := harness.Commands{"gocache": shareGoCache}
	maps.Copy(commands, harness.StandInCommands)
	harness.RunScripts(t, commands)
}

// shareGoCache spares a script that runs `go test` from compiling the standard library.
func shareGoCache(ts *testscript.TestScript, _ bool, _ []string) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	ts.Check(err)
	ts.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	ts.Setenv("CGO_ENABLED", "0")
}
