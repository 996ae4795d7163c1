package view

import (
	"strings"

	"pawl/internal/plan"
)

// Validation is what `pawl validate --json` prints.
type Validation struct {
	Format   plan.Format    `json:"format"`
	Tasks    []ListedTask   `json:"tasks"`
	Problems []plan.Problem `json:"problems"`
	// Doubted is set if pawl is not sure that it has read the plan right.
	Doubted bool `json:"doubted,omitempty"`
}

// ListedTask is a task as its plan gives it.
type ListedTask struct {
	ID    plan.TaskID `json:"id"`
	Title string      `json:"title"`
	Done  bool        `json:"done"`
	// DependsOn has units, phases and waves spelled out as their tasks.
	DependsOn []plan.TaskID `json:"depends_on"`
	Check     string        `json:"check"`
}

// ValidationOf lists a plan's tasks and problems. p is nil if it could not be
// read. A stop entry is not a task, so it is looked through.
func ValidationOf(p *plan.Plan, problems plan.Problems) Validation {
	v := Validation{Tasks: []ListedTask{}, Problems: append([]plan.Problem{}, problems...)}
	if p == nil {
		return v
	}
	v.Format, v.Doubted = p.Format, p.Doubted
	graph := plan.NewGraph(p.Tasks, p.Sets)
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if t.Stop {
			continue
		}
		listed := ListedTask{
			ID: t.ID, Title: t.Title, Done: t.Done, DependsOn: []plan.TaskID{}, Check: strings.Join(t.Checks, " && "),
		}
		graph.Walk([]plan.Node{plan.Node(i)}, func(dep plan.Node) bool {
			through := !graph.IsTask(dep) || p.Tasks[dep].Stop
			if !through {
				listed.DependsOn = append(listed.DependsOn, p.Tasks[dep].ID)
			}
			return through
		})
		v.Tasks = append(v.Tasks, listed)
	}
	return v
}
