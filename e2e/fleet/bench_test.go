package fleet_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/workload"
)

// trial is a run to be measured.
type trial struct {
	tasks            workload.Workload
	script, settings string
	// Without workers the run is local.
	workers, slots int
}

// cost is a run's time, and the processor time of each party, with its git processes.
type cost struct{ wall, server, coordinator, workers time.Duration }

func cpu(state *os.ProcessState) time.Duration { return state.UserTime() + state.SystemTime() }

func (t trial) run(b *testing.B) (c cost) {
	b.Helper()
	s := ownServer(b)
	p := newProject(b, s.address(), t.tasks.Files(fileCheck), t.script, t.settings)
	var workers []*harness.Started
	for i := range t.workers {
		workers = append(workers, p.newMachine(fmt.Sprint("worker-", i)).serve("--slots", fmt.Sprint(t.slots)))
	}
	began := time.Now()
	run := p.runAll(len(t.tasks.Durations()), fmt.Sprint("--local=", t.workers == 0))
	c.wall, c.coordinator = time.Since(began), cpu(run.ProcessState)
	for _, worker := range workers {
		signal(b, worker, os.Interrupt)
		worker.Expect(0)
		c.workers += cpu(worker.ProcessState)
	}
	s.kill()
	c.server = cpu(s.cmd.ProcessState)
	return c
}

// reportAdded reports what one cost has more than another, in milliseconds for each unit.
func reportAdded(b *testing.B, with, without cost, units int, unit string) {
	for name, added := range map[string]time.Duration{
		"server": with.server - without.server, "coordinator": with.coordinator - without.coordinator, "worker": with.workers - without.workers,
	} {
		b.ReportMetric(added.Seconds()*1000/float64(units), name+"-cpu-ms/"+unit)
	}
}

// BenchmarkStep is what a fleet adds to a step, over 90 builds, checks and
// reviews in a row. The workers' share includes the step itself.
func BenchmarkStep(b *testing.B) {
	const tasks, steps = 30, 3 * 30
	for b.Loop() {
		chain := trial{tasks: workload.Layers(tasks, 1), settings: "jobs: 1\n" + withReview}
		local := chain.run(b)
		chain.workers, chain.slots = 3, 4
		fleet := chain.run(b)
		b.ReportMetric((fleet.wall-local.wall).Seconds()*1000/steps, "added-ms/step")
		// All of the coordinator's work counts, its gate included.
		local.coordinator = 0
		reportAdded(b, fleet, local, steps, "step")
	}
}

// BenchmarkWorkers is how many times as fast as one worker of four slots three are, for 36 independent builds of ten seconds.
func BenchmarkWorkers(b *testing.B) {
	for b.Loop() {
		one := trial{workload.Layers(1, 36), "sleep 10", "jobs: 4", 1, 4}.run(b).wall.Seconds()
		three := trial{workload.Layers(1, 36), "sleep 10", "jobs: 12", 3, 4}.run(b).wall.Seconds()
		b.ReportMetric(one, "s/one")
		b.ReportMetric(three, "s/three")
		b.ReportMetric(one/three, "speed-up")
	}
}

// BenchmarkRunning is what each second of a running step costs, in heartbeats and in following them.
func BenchmarkRunning(b *testing.B) {
	const tasks, seconds = 24, 40
	for b.Loop() {
		wide := trial{workload.Layers(1, tasks), "seq 1000", fmt.Sprint("jobs: ", tasks), 1, tasks}
		brief := wide.run(b)
		wide.script += fmt.Sprint("; sleep ", seconds)
		reportAdded(b, wide.run(b), brief, tasks*seconds, "step-s")
	}
}
