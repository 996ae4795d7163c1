package event_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/testkit/must"
)

// captures gives the first group of each match in the files, sorted.
func captures(t *testing.T, pattern string, globs ...string) (found []string) {
	t.Helper()
	var files []string
	for _, glob := range globs {
		files = append(files, must.Get(filepath.Glob(glob))...)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
	}
	slices.Sort(found)
	return found
}

func TestTheManualListsEveryCodeWithItsFix(t *testing.T) {
	declared := captures(t, `\bCode += "(\w+)"`, "*.go", "../forge/*/*.go")
	// The doctor's table has rows of the same shape.
	listed := slices.DeleteFunc(captures(t, "(?m)^\\| `([a-z_]+)` \\| [^|]+ \\| [^|]+ \\|$", "../../docs/troubleshooting.md"), func(name string) bool {
		return slices.Contains([]string{"repository", "config", "plan", "sandbox", "disk"}, name)
	})
	if diff := cmp.Diff(declared, listed); diff != "" || len(declared) == 0 {
		t.Errorf("docs/troubleshooting.md (-declared +listed):\n%s", diff)
	}
}
