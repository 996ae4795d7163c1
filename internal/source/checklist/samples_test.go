package checklist

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestRealPlans(t *testing.T) {
	const dir = "../../../../shared/plan-formats"
	expected, err := os.ReadFile(filepath.Join(dir, "EXPECTED.tsv"))
	if err != nil {
		t.Skipf("the real plans are not beside the repository: %v", err)
	}
	for row := range strings.Lines(string(expected)) {
		if fields := strings.Split(row, "\t"); strings.HasSuffix(fields[0], ".md") {
			t.Run(fields[0], func(t *testing.T) { checkRealPlan(t, filepath.Join(dir, fields[0]), fields) })
		}
	}
}

func checkRealPlan(t *testing.T, file string, want []string) {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	// The path gives nothing away.
	p, problems := Read("tasks.md", content)
	if p == nil {
		t.Fatalf("no plan: %v", problems)
	}
	done := 0
	for _, task := range p.Tasks {
		if task.Done {
			done++
		}
	}
	if strconv.Itoa(len(p.Tasks)) != want[1] || strconv.Itoa(done) != want[2] {
		t.Errorf("%d tasks, %d done; want %s, %s", len(p.Tasks), done, want[1], want[2])
	}
	t.Logf("read as %s: %v", p.Format, problems)
	unticked := strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]", "[~]", "[ ]", "[-]", "[ ]").Replace
	if unticked(checkMarking(t, "tasks.md", string(content))) != unticked(string(content)) {
		t.Error("marking changed more than the marks")
	}
}
