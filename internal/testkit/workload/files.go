package workload

import (
	"fmt"
	"strings"

	"pawl/internal/plan"
)

// Files writes the workload as a units plan under specs/tasks, by path from the
// repository's root. check gives each task's check. The format has room for 99
// tasks in a unit.
func (w Workload) Files(check func(plan.TaskID) string) map[string][]byte {
	files := map[string][]byte{}
	for _, u := range w {
		dir := "specs/tasks/" + u.Name
		files[dir+"/IMPLEMENTATION_PLAN.md"] = fmt.Appendf(nil, "---\nunit: %s\ndepends_on: %s\n---\n\n# %[1]s\n", u.Name, list(u.DependsOn))
		for _, t := range u.Tasks {
			id := u.id(t.Number)
			files[fmt.Sprintf("%s/%02d-task.md", dir, t.Number)] = fmt.Appendf(nil,
				"---\ntask: %d\nstatus: pending\nbackpressure: %q\ndepends_on: %s\n---\n\n# Build %s\n",
				t.Number, check(id), list(t.DependsOn), id)
		}
	}
	return files
}

func list[T int | string](items []T) string { return strings.ReplaceAll(fmt.Sprint(items), " ", ", ") }
