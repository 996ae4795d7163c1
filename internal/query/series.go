package query

import (
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/project"
	"pawl/internal/runs"
)

// seriesOr gives the state of the plan's series, if one is under way.
func seriesOr(p *project.Project, otherwise *core.State) (*core.State, error) {
	series, _, err := runs.SeriesUnderWay(p, otherwise.Run.Plan)
	if series == "" {
		return otherwise, err
	}
	look, err := LookAt(p, series)
	if err != nil {
		return nil, err
	}
	return look.State, nil
}

// LookAtWhole is LookAt, but for a unit's run it gives the series.
func LookAtWhole(p *project.Project, id event.RunID) (*Look, error) {
	run, err := runs.Find(p, id)
	if err != nil {
		return nil, err
	}
	if run.Started.InSeries() {
		id = run.Started.Series
	}
	return LookAt(p, id)
}

// pollUnits follows the runs of a series, and puts its state together again when one has grown.
func (f *Follower) pollUnits(changed bool) (bool, error) {
	if !f.look.Records.Started.HeadsSeries() {
		return changed, nil
	}
	units, err := runs.OfUnits(f.project, f.look.Run.Run)
	if f.units == nil {
		f.units = map[event.RunID]*Follower{}
	}
	grown := changed
	for _, run := range units {
		unit := f.units[run.Started.Run]
		if unit == nil {
			unit = Follow(f.project, run)
			unit.Tell, f.units[run.Started.Run] = f.hear, unit
		}
		before := unit.mark
		unitChanged, err := unit.Poll()
		changed = changed || unitChanged
		grown = grown || unit.mark != before
		if err != nil {
			return changed, err
		}
	}
	if err != nil || !grown {
		return changed, err
	}
	state := core.New()
	if _, err = f.look.Records.Replay(ledger.Mark{}, state.Apply); err == nil {
		f.look.State, err = state, runs.IncludeUnits(f.project, state)
	}
	return true, err
}
