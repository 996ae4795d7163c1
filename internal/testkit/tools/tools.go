// Package tools finds the real programs that some tests drive.
package tools

import (
	"os"
	"os/exec"
	"testing"
)

// Require returns the path of the named program on PATH. Without it the test
// is skipped, or fails when PAWL_TEST_REQUIRE_TOOLS=1.
func Require(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short leaves out the tests that drive %s", name)
	}
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("PAWL_TEST_REQUIRE_TOOLS") == "1" {
		t.Fatalf("%s is not on PATH, and PAWL_TEST_REQUIRE_TOOLS=1 requires it", name)
	}
	t.Skipf("%s is not on PATH", name)
	return ""
}
