package main

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"pawl/internal/phrase"
	"pawl/internal/testkit/workload"
)

// overhead is what a task costs when its agent takes no time.
func (b *bench) overhead(j job) error {
	// Ten units that do not wait for each other, each a chain of ten tasks.
	w := workload.Layers(10, 10)
	for u := range w {
		w[u].DependsOn = nil
		for i := 1; i < len(w[u].Tasks); i++ {
			w[u].Tasks[i].DependsOn = []int{i}
		}
	}
	j.Workload = w
	for _, j.jobs = range []int{1, 4} {
		own, peer := &heat{tool: b.pawlTool(), job: j}, &heat{tool: b.chooTool(), job: j}
		if err := b.measure(b.runs, 1, own, peer); err != nil {
			return err
		}
		report(fmt.Sprintf("a task, %d other files, %s", j.filler, phrase.Count(j.jobs, "job")),
			"%s", against(own.took/100, peer.took/100))
	}
	return nil
}

func against(own, choo time.Duration) string {
	if choo == 0 {
		return fmt.Sprintf("%.1f ms", milliseconds(own))
	}
	return fmt.Sprintf("%.1f ms, %.2f of choo's %.1f ms", milliseconds(own), ratio(own, choo), milliseconds(choo))
}

// layered is a plan in units of this many tasks, which each wait for the one before.
func layered(units, tasks int) job { return job{Workload: workload.Layers(units, tasks), jobs: 4} }

// commands times what can be asked of a plan before it has run. The large plan
// comes in two shapes, because choo's time depends on the number of units.
func (b *bench) commands() error {
	for _, j := range []job{layered(1, 40), layered(1000, 10), layered(250, 40)} {
		files := b.pawlTool().files(j)
		maps.Copy(files, b.chooTool().files(j))
		s, err := b.newSite(j, files)
		if err != nil {
			return err
		}
		dryRun := []string{"run", "--use-daemon=false", "--no-tui", "--dry-run"}
		for _, c := range []struct{ own, choo []string }{
			{[]string{"validate"}, dryRun}, {[]string{"run", "--dry-run"}, dryRun}, {[]string{"status"}, []string{"status"}},
			{[]string{"next"}, nil}, {[]string{"prompt", j.Workload[0].Name + "/1"}, nil}, {[]string{"doctor"}, nil},
		} {
			var peer time.Duration
			own, err := b.repeat(s, b.pawl, c.own...)
			if err == nil && b.choo != "" && c.choo != nil {
				peer, err = b.repeat(s, b.choo, c.choo...)
			}
			if err != nil {
				return err
			}
			report(fmt.Sprintf("%s, %s of %d", strings.Join(c.own, " "),
				phrase.Count(len(j.Workload), "unit"), len(j.Workload[0].Tasks)), "%s", against(own, peer))
		}
	}
	return nil
}
