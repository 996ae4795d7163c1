// Package layout_test holds the source tree to docs/architecture.md.
package layout_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
)

// rows gives each package's row in the table of the architecture page, from the top.
func rows(t *testing.T) (row map[string]int, firstPure int) {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "## Packages")
	table, _, _ = strings.Cut(table, "\n## ")
	row = map[string]int{}
	for i, line := range regexp.MustCompile("(?m)^\\| (`.*?) \\| (.*)$").FindAllStringSubmatch(table, -1) {
		for name := range strings.SplitSeq(line[1], ", ") {
			row[strings.TrimSuffix(strings.Trim(name, "`"), "/…")] = i
		}
		if firstPure == 0 && strings.HasPrefix(line[2], "pure:") {
			firstPure = i
		}
	}
	return row, firstPure
}

func TestImportsPointDown(t *testing.T) {
	table, _ := rows(t)
	rowOf := func(pkg string) int {
		for name := strings.TrimPrefix(strings.TrimPrefix(pkg, "pawl/"), "internal/"); name != "."; name = path.Dir(name) {
			if row, listed := table[name]; listed {
				return row
			}
		}
		t.Fatalf("%s is not in the table", pkg)
		return 0
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...", "./internal/...")
	list.Dir = harness.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		pkg, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		if strings.HasPrefix(pkg, "pawl/internal/testkit") {
			continue
		}
		for _, imported := range imports {
			switch {
			case strings.HasPrefix(imported, "pawl/") && rowOf(imported) < rowOf(pkg):
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			case imported == "os/exec" && pkg != "pawl/internal/proc":
				t.Errorf("%s starts programs", pkg)
			}
		}
	}
}
