package discovery

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pawl/internal/source/planfile"
)

func TestMarkTaskChangesOnlyTheStatus(t *testing.T) {
	statuses := [][2]string{
		{"status: pending", "status: complete"}, {"Status:   In-Progress  # mine", "Status:   complete  # mine"},
		{`status: "failed"`, `status: "complete"`}, {"'status': ''", "'status': 'complete'"}, {"status:", "status: complete"},
		{"status: # later", "status: complete # later"}, {"status: ~", "status: complete"}, {"status:\n  pending", "status:\n  complete"},
		{"status: Complete", "status: Complete"},
	}
	others := []string{"task: 1", "backpressure: |\n  echo status: pending", "# status: pending", "näme: \"é\u2028é\"", "", "own:\n  status: pending"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		lines := append([]string{"@"}, others[:random.IntN(len(others)+1)]...)
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		frame := []string{"", planfile.BOM, "\n\n"}[random.IntN(3)] + "---\n" + strings.Join(lines, "\n") + "\n---\nstatus: pending"
		status, lineEnd := statuses[random.IntN(len(statuses))], []string{"\n", "\r\n"}[random.IntN(2)]
		file := func(status string) string {
			return strings.ReplaceAll(strings.Replace(frame, "@", status, 1), "\n", lineEnd)
		}
		if got, err := MarkTask("f", file(status[0])); got != file(status[1]) {
			t.Fatalf("%q became %q, %v", file(status[0]), got, err)
		}
	}
}

func TestMarkUnit(t *testing.T) {
	const times = "orch_started_at: 2030-01-02T03:04:05Z\r\norch_completed_at: 2030-01-02T04:04:05Z\r\n"
	start := time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)
	for before, want := range map[string]string{
		"unit: a\r\norch_branch: null # x\r\norch_worktree: null\r\n": "unit: a\r\norch_branch: \"p/#1\" # x\r\norch_worktree: null\r\norch_status: complete\r\n" + times,
		"{unit: a, orch_status: null}\r\n":                            "{orch_completed_at: 2030-01-02T04:04:05Z, orch_started_at: 2030-01-02T03:04:05Z, orch_branch: \"p/#1\", unit: a, orch_status: complete}\r\n",
	} {
		for _, content := range []string{before, want} {
			if got, err := MarkUnit("f", "---\r\n"+content+"---\r\n", "p/#1", start, start.Add(time.Hour)); got != "---\r\n"+want+"---\r\n" {
				t.Errorf("%q became %q, %v", content, got, err)
			}
		}
	}
}

var frontMatterSeeds = []string{
	"task: 1\nstatus: pending # c\nbackpressure: \"go test ./...\"\ndepends_on: [1, \"2\"]\n",
	"# c\r\nfiles:\r\n  - a/b.go\r\n  - 'c d'\r\nmodel: null\r\nstatus:\r\n", "task: 1\nstatus: >-\n  pending\nbackpressure: x\n",
	"{task: 1, status: failed, backpressure: é}\n",
}

func FuzzMarkTask(f *testing.F) {
	for _, seed := range frontMatterSeeds {
		f.Add("---\n" + seed + "---\n# Title\n")
	}
	f.Fuzz(func(t *testing.T, content string) {
		want, problems := ParseTaskFrontmatter("f", content)
		marked, err := MarkTask("f", content)
		if problems != nil || err != nil {
			return
		}
		want.Status = TaskComplete
		got, problems := ParseTaskFrontmatter("f", marked)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(want)); diff != "" || problems != nil {
			t.Errorf("%q: %v %s", marked, problems, diff)
		}
	})
}
