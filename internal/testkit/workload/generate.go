package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Build times are log-normal, with the median and spread of real tasks.
const (
	medianSeconds = 540
	spread        = 0.55
)

// Random gives a graph shaped like a real plan: units of two to eight tasks,
// most of which wait for one or two earlier ones, as most units do. A feature
// has about 7 units and a project about 45. The same seed gives the same graph.
func Random(seed uint64, units int) Workload {
	r := rand.New(rand.NewPCG(seed, uint64(units)))
	w := make(Workload, units)
	for i := range w {
		w[i].Name = unitName(i)
		for _, dep := range earlier(r, i, []int{0, 0, 0, 0, 1, 1, 1, 1, 2, 3}) {
			w[i].DependsOn = append(w[i].DependsOn, unitName(dep))
		}
		for n := range 2 + r.IntN(7) {
			task := Task{Number: n + 1, Seconds: 1 + int(medianSeconds*math.Exp(spread*r.NormFloat64()))}
			for _, dep := range earlier(r, n, []int{0, 1, 1, 1, 1, 1, 2, 2, 3, 4}) {
				task.DependsOn = append(task.DependsOn, dep+1)
			}
			w[i].Tasks = append(w[i].Tasks, task)
		}
	}
	// Real units are listed by name, not in the order of their dependencies.
	r.Shuffle(len(w), func(i, j int) { w[i], w[j] = w[j], w[i] })
	return w
}

// earlier picks distinct numbers below n, as many as one of counts says.
func earlier(r *rand.Rand, n int, counts []int) []int {
	var picked []int
	for range min(n, counts[r.IntN(len(counts))]) {
		picked = append(picked, r.IntN(n))
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// Layers gives units of independent, equally long tasks, each unit waiting for
// the one before.
func Layers(units, tasks int) Workload {
	w := make(Workload, units)
	for i := range w {
		if w[i].Name = unitName(i); i > 0 {
			w[i].DependsOn = []string{unitName(i - 1)}
		}
		for n := range tasks {
			w[i].Tasks = append(w[i].Tasks, Task{Number: n + 1, Seconds: medianSeconds})
		}
	}
	return w
}

func unitName(i int) string { return fmt.Sprintf("unit-%d", i+1) }
