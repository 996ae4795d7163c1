package plans_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

// TestRealPlansRun runs plans from other projects, which are not part of this one.
func TestRealPlansRun(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(harness.Root(), "..", "shared", "plan-formats")
	table, err := os.ReadFile(filepath.Join(dir, "EXPECTED.tsv"))
	if err != nil {
		t.Skip("the sample plans are absent:", err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		name := cells[0]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sample := files{name: read(t, dir, name)}
			all := sample.withAgent()
			all["pawl.yaml"] += "checks: {task: ['true']}\n"
			for _, entry := range regexp.MustCompile(`"task": "(.+?)"`).FindAllStringSubmatch(sample[name], -1) {
				all[path.Join(path.Dir(name), entry[1])] = "# Task: supplied\n"
			}
			w := harness.New(t, all)
			total, done := 0, 0
			for _, task := range validate(t, w, name).Tasks {
				if total++; task.Done {
					done++
				}
				standInFor(t, w, task.Check)
			}
			must.Match(t, "tasks and done", fmt.Sprint(total, done), cells[1]+" "+cells[2])
			finish(t, w, sample, name)
		})
	}
}

// standInFor makes each program that another project's check names succeed without running.
func standInFor(t *testing.T, w *harness.World, check string) {
	bin := filepath.Join(w.Home, "bin")
	for _, match := range regexp.MustCompile(`(?m)(?:^|&& )(\w[\w-]*)`).FindAllStringSubmatch(check, -1) {
		if os.Mkdir(bin, 0o755) == nil {
			w.Env = append(w.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		}
		if err := os.WriteFile(filepath.Join(bin, match[1]), []byte("#!/bin/sh\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}
