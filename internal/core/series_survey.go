package core

import (
	"slices"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// Survey is what tells which units of a series are left.
type Survey struct {
	// Plan is the plan at Base, the remote's newest commit. Its marks say what has merged, however that was done.
	Plan *plan.Plan
	Base gitid.Rev
	// Runs holds the latest run of each unit, unless that was given up.
	Runs map[string]*State
	// Only selects tasks; empty is all.
	Only []plan.TaskID
}

// Left lists the selected units that have yet to merge, and those that they wait for, in the plan's order.
func (v *Survey) Left() []event.Unit {
	unmerged := map[string]*event.Unit{}
	for i := range v.Plan.Tasks {
		if t := &v.Plan.Tasks[i]; unmerged[t.Group] == nil && v.needsRun(t) {
			unmerged[t.Group] = v.unitOf(t)
		}
	}
	selected := selectUnits(unmerged, v.Only)
	var left []event.Unit
	for _, set := range v.Plan.Sets {
		if unit := unmerged[string(set.ID)]; unit != nil && (len(v.Only) == 0 || selected[unit.Name]) {
			unit.After = slices.DeleteFunc(unit.After, func(name string) bool { return unmerged[name] == nil })
			left = append(left, *unit)
		}
	}
	return left
}

// needsRun reports whether a task still asks anything of its unit's run.
func (v *Survey) needsRun(t *plan.Task) bool {
	run := v.Runs[t.Group]
	if run == nil {
		return !t.Done
	}
	ran, known := run.Task(t.ID)
	nothingToMerge := run.Pull.Merged() || run.Finished() && len(run.Landed) == 0
	skipped := known && ran.Stage == event.StageSkipped && nothingToMerge
	return run.Pull.Outstanding() || !t.Done && !skipped
}

func (v *Survey) unitOf(t *plan.Task) *event.Unit {
	if run := v.Runs[t.Group]; run != nil && run.Pull.Outstanding() {
		// The base may hold this very work by now, so a look at the pull request comes first.
		return &event.Unit{Name: t.Group, Start: run.Run.Base}
	}
	unit := &event.Unit{Name: t.Group, Start: v.Base}
	for _, set := range t.After {
		unit.After = append(unit.After, string(set))
	}
	return unit
}

// selectUnits gives the units of the given tasks, and those that they wait for.
func selectUnits(units map[string]*event.Unit, tasks []plan.TaskID) map[string]bool {
	selected := map[string]bool{}
	var add func(string)
	add = func(name string) {
		if unit := units[name]; unit != nil && !selected[name] {
			selected[name] = true
			for _, earlier := range unit.After {
				add(earlier)
			}
		}
	}
	for _, id := range tasks {
		add(id.Unit())
	}
	return selected
}
