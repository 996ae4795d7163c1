package checklist

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/markdown"
)

const wavesKey = `"waves"`

// scalar is a JSON string or number as written, so that 2.10 stays apart from 2.1.
type scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *scalar) UnmarshalJSON(data []byte) error {
	*s = scalar(strings.Trim(string(data), `".* `))
	return nil
}

type wave struct {
	ID, Wave scalar
	Tasks    []scalar
}

// number is 0 for a wave that has a name instead.
func (w wave) number() float64 {
	number, _ := strconv.ParseFloat(string(cmp.Or(w.ID, w.Wave)), 64)
	return number
}

// waveStages is nil for a file with no usable waves. Only the last block counts:
// Kiro writes it at the end.
func (o *outline) waveStages(entries []*entry) ([]stage, plan.Problems) {
	for _, block := range slices.Backward(o.Blocks) {
		text := markdown.Join(o.Inside(block))
		if block.Comment() || !strings.Contains(text, wavesKey) {
			continue
		}
		var graph struct{ Waves []wave }
		if err := json.Unmarshal([]byte(text), &graph); err != nil {
			return nil, plan.Problems{o.problem(plan.Warning, block.First, fmt.Sprintf(
				`the waves cannot be read (%v), so tasks run in file order; `+
					`write {"waves": [{"id": 0, "tasks": ["1.1"]}]}`,
				err))}
		}
		isNamed := func(w wave) bool { return w.number() == 0 && cmp.Or(w.ID, w.Wave) != "0" }
		if !slices.ContainsFunc(graph.Waves, isNamed) {
			slices.SortStableFunc(graph.Waves, func(a, b wave) int { return cmp.Compare(a.number(), b.number()) })
		}
		stages, unknown := placeInWaves(entries, graph.Waves)
		if len(unknown) == 0 {
			return stages, nil
		}
		return stages, plan.Problems{o.problem(plan.Warning, block.First, fmt.Sprintf(
			"the waves name %.200q, which no task has as its id; correct or remove that", strings.Join(unknown, ", ")))}
	}
	return nil, nil
}

// placeInWaves gives a task that no wave names, such as a checkpoint, a stage of
// its own: at its parent's wave, or else after everything above it in the file.
func placeInWaves(entries []*entry, waves []wave) (stages []stage, unknown []string) {
	// Waves count from 1 here, leaving 0 for what precedes them all.
	waveOf := map[plan.TaskID]int{}
	for n, w := range waves {
		for _, id := range w.Tasks {
			waveOf[plan.TaskID(id)] = cmp.Or(waveOf[plan.TaskID(id)], n+1)
		}
	}
	together, following := make([]stage, len(waves)+1), make([][]stage, len(waves)+1)
	known, latest := map[plan.TaskID]bool{}, 0
	for i, e := range entries {
		n := 0
		for owner := e; owner != nil; owner = owner.parent {
			n = cmp.Or(n, waveOf[owner.id])
			known[owner.id] = true
		}
		n = cmp.Or(n, latest)
		if waveOf[e.id] > 0 {
			together[n] = append(together[n], i)
		} else {
			following[n] = append(following[n], stage{i})
		}
		latest = max(latest, n)
	}
	for n := range together {
		stages = append(append(stages, together[n]), following[n]...)
	}
	for id := range waveOf {
		if !known[id] {
			unknown = append(unknown, string(id))
		}
	}
	slices.Sort(unknown)
	return stages, unknown
}
