package main

import (
	"fmt"
	"slices"
	"time"
)

// gate shows whether slow checks make the gate the bottleneck: one that all tasks share, or one for each.
func (b *bench) gate() error {
	shared, err := b.real(project, false)
	if err != nil {
		return err
	}
	own := shared
	shared.checkTime, shared.sharedCheck, own.checkTime = b.meanTask/5, true, b.meanTask/20
	heats := []*heat{{tool: b.pawlTool(), job: shared}, {tool: b.pawlTool(), job: own}}
	if err := b.measure(b.runs, b.together, heats...); err != nil {
		return err
	}
	for i, name := range []string{"one shared check", "for each task a check"} {
		h := heats[i]
		reportBound(fmt.Sprintf("project, %s of %s", name, h.job.checkTime), h.took, h.job.checkedBound())
	}
	return nil
}

// checkedBound counts in a check after each build, which needs no job, one at the last gate, and the audit.
func (j job) checkedBound() time.Duration {
	checked := j
	checked.jobs, checked.Workload = len(j.Durations()), nil
	for _, unit := range j.Workload {
		unit.Tasks = slices.Clone(unit.Tasks)
		for i := range unit.Tasks {
			unit.Tasks[i].Seconds += int(j.checkTime.Seconds() / j.scale)
		}
		checked.Workload = append(checked.Workload, unit)
	}
	auditRounds := 1
	if !j.sharedCheck {
		auditRounds = (len(j.Durations()) + j.jobs - 1) / j.jobs
	}
	return max(checked.bound(), j.bound()) + time.Duration(1+auditRounds)*j.checkTime
}
