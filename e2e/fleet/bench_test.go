package fleet_test

import (
	"fmt"
	"testing"
	"time"

	"pawl/internal/testkit/workload"
)

// timeRun runs a plan on workers of four slots, or with none locally.
func timeRun(b *testing.B, tasks workload.Workload, script, settings string, workers int) time.Duration {
	b.Helper()
	p := newProject(b, sharedServer(b).address(), tasks.Files(fileCheck), script, settings)
	args := []string{"run"}
	if workers == 0 {
		args = append(args, "--local")
	}
	for i := range workers {
		defer p.newMachine(fmt.Sprint("worker-", i)).serve("--slots", "4").Kill()
	}
	began := time.Now()
	p.Pawl(0, args...)
	return time.Since(began)
}

// BenchmarkStep is the time that a fleet adds to a step, over builds, checks and reviews that run one after another.
func BenchmarkStep(b *testing.B) {
	const tasks, steps = 30, 3 * 30
	var added time.Duration
	for b.Loop() {
		chain, settings := workload.Layers(tasks, 1), "jobs: 1\n"+withReview
		added += timeRun(b, chain, "", settings, 3) - timeRun(b, chain, "", settings, 0)
	}
	b.ReportMetric(added.Seconds()*1000/float64(steps*b.N), "added-ms/step")
}

// BenchmarkWorkers is how many times as fast as one worker three are, for 48 independent builds of five seconds.
func BenchmarkWorkers(b *testing.B) {
	var one, three time.Duration
	for b.Loop() {
		one += timeRun(b, workload.Layers(1, 48), "sleep 5", "jobs: 4", 1)
		three += timeRun(b, workload.Layers(1, 48), "sleep 5", "jobs: 12", 3)
	}
	b.ReportMetric(one.Seconds()/float64(b.N), "s/one")
	b.ReportMetric(three.Seconds()/float64(b.N), "s/three")
	b.ReportMetric(one.Seconds()/three.Seconds(), "speed-up")
}
