package query

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/view"
)

// Log tells a run's story. For one task it adds what its agents and checks said.
func Log(p *project.Project, id event.RunID, task plan.TaskID) ([]view.Line, error) {
	run, err := runs.Find(p, id)
	if err != nil {
		return nil, err
	} else if run.Started.HeadsSeries() {
		return logOfSeries(p, run, task)
	}
	return logOf(run, task)
}

func logOf(run ledger.Run, task plan.TaskID) ([]view.Line, error) {
	state := core.New()
	narrator := view.Narrator{Evidence: task != ""}
	var lines []view.Line
	_, err := run.Replay(ledger.Mark{}, func(e event.Event) {
		state.Apply(e)
		for _, line := range narrator.Tell(state, e) {
			if task == "" || line.Task == task {
				lines = append(lines, line)
			}
		}
	})
	if err != nil || task == "" {
		return lines, err
	}
	t, err := state.Find(task)
	if err != nil {
		return nil, project.Refuse("%v", err)
	}
	lines = append(lines, Transcript(run, t)...)
	slices.SortStableFunc(lines, func(a, b view.Line) int { return a.Time.Compare(b.Time) })
	return lines, nil
}

// Transcript gives what a task's agents said and did, oldest first.
func Transcript(run ledger.Run, t *core.Task) (lines []view.Line) {
	read := map[event.Key]bool{}
	add := func(key event.Key, call *event.Call) {
		if call == nil || read[key] {
			return
		}
		read[key] = true
		data, _ := os.ReadFile(run.TracePath(key, ledger.Transcript))
		for text := range bytes.Lines(data) {
			var activity view.Activity
			if json.Unmarshal(text, &activity) == nil {
				lines = append(lines, activity.Line(t.ID, call.Role))
			}
		}
	}
	for _, span := range t.Spans {
		add(span.Key, span.Call)
	}
	if t.Flight != nil {
		add(t.Flight.Step.Key, t.Flight.Step.Call)
	}
	return lines
}
