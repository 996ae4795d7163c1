package dialog

import (
	"fmt"
	"slices"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// Dependencies reads a proposal as the true dependencies of p's open tasks.
// Whatever it says, no task gets past a stop that stood before it.
func Dependencies(p *plan.Plan, proposal *event.Proposal) (deps map[plan.TaskID][]plan.TaskID, problems []string) {
	deps = map[plan.TaskID][]plan.TaskID{}
	stops := stopsBefore(p)
	for _, proposed := range proposal.Tasks {
		t := p.Find(proposed.ID)
		_, repeated := deps[proposed.ID]
		switch {
		case t == nil:
			problems = append(problems, fmt.Sprintf("the plan has no task %.60q; %s", proposed.ID,
				plan.FixUnknown(proposed.ID, "", p.Tasks, len(problems))))
		case repeated:
			problems = append(problems, fmt.Sprintf("task %q is listed twice; list it once", t.ID))
		case !t.Done && !t.Stop:
			deps[t.ID] = union(proposed.DependsOn, stops[p.Index[t.ID]])
		}
	}
	if len(deps)+len(problems) == 0 {
		problems = []string{"derived_tasks names no open task; list each one with its depends_on"}
	}
	return deps, problems
}

// stopsBefore gives the nearest open stops behind each node.
func stopsBefore(p *plan.Plan) [][]plan.TaskID {
	graph := plan.NewGraph(p.Tasks, p.Sets)
	stops := make([][]plan.TaskID, len(graph.Deps))
	for _, n := range graph.Order() {
		for _, dep := range graph.Deps[n] {
			if graph.IsTask(dep) && p.Tasks[dep].Stop && !p.Tasks[dep].Done {
				stops[n] = union(stops[n], []plan.TaskID{p.Tasks[dep].ID})
			} else {
				stops[n] = union(stops[n], stops[dep])
			}
		}
	}
	return stops
}

func union(a, b []plan.TaskID) []plan.TaskID {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
