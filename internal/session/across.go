package session

import (
	"context"
	"slices"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/plan"
	"pawl/internal/view"
)

// unitRuns lists the runs of a series' units, oldest first.
func (p *Project) unitRuns(series event.RunID) ([]ledger.Run, error) {
	runs, err := p.Store.Runs()
	runs = slices.DeleteFunc(runs, func(r ledger.Run) bool { return r.Started.Series != series || r.Started.Unit == "" })
	slices.SortFunc(runs, func(a, b ledger.Run) int { return a.Began.Compare(b.Began) })
	return runs, err
}

func (p *Project) unitStates(series event.RunID) (states []*core.State, err error) {
	runs, err := p.unitRuns(series)
	for _, run := range runs {
		state, _, err := engine.Replay(run)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	return states, err
}

// includeUnits makes the state of a series show its units' runs.
func (p *Project) includeUnits(series *core.State) error {
	if !series.Run.HeadsSeries() {
		return nil
	}
	states, err := p.unitStates(series.Run.Run)
	for i, state := range states {
		replaced := slices.ContainsFunc(states[i+1:], func(later *core.State) bool { return later.Run.Unit == state.Run.Unit })
		if replaced && !state.Pull.Merged() {
			// It was given up, and all that is left of it is its cost.
			series.Usage = series.Usage.Plus(state.Usage)
		} else {
			series.Include(state)
		}
	}
	return err
}

// runOf gives the run that has a task: the given one, or in a series that of the task's unit.
func (p *Project) runOf(run ledger.Run, task plan.TaskID) (ledger.Run, error) {
	if !run.Started.HeadsSeries() || task == "" {
		return run, nil
	}
	runs, err := p.unitRuns(run.Started.Run)
	if err != nil {
		return run, err
	}
	for _, unit := range slices.Backward(runs) {
		if unit.Started.Unit == task.Unit() {
			return unit, nil
		}
	}
	look, err := p.Look(run.Started.Run)
	if err != nil {
		return run, err
	} else if _, err := look.Find(task); err != nil {
		return run, Refuse("%v", err)
	}
	return run, Refuse("the unit of %s has not started; `pawl why %[1]s` says what it waits for", task)
}

// steerUnit gives an order to the run of the task's unit, and has a live series take that unit up again.
func (p *Project) steerUnit(ctx context.Context, series ledger.Run, order Order) (live bool, err error) {
	unit, err := p.runOf(series, order.Decision.Task)
	if err != nil {
		return false, err
	}
	if live, err = p.Steer(ctx, unit, order); live || err != nil {
		return live, err
	}
	live, err = p.deliver(ctx, series, order)
	return live && err == nil, nil
}

// seriesUnderWay gives a plan's series if a branch of it has work that is yet to merge, and that branch.
func (p *Project) seriesUnderWay(path string) (event.RunID, gitid.Branch, error) {
	last, err := p.latestRun(func(r *event.RunStarted) bool { return r.HeadsSeries() && r.Plan == path })
	if last == nil {
		return "", "", err
	}
	states, err := p.unitStates(last.Started.Run)
	for _, state := range states {
		if !state.Pull.Merged() && len(state.Landed) > 0 && p.hasBranch(state.Run.Branch) {
			return last.Started.Run, state.Run.Branch, nil
		}
	}
	return "", "", err
}

// refuseBesideSeries keeps an ordinary run from building again what a series has on its branches.
func (p *Project) refuseBesideSeries(o *opening) error {
	if o.unit.name != "" {
		return nil
	}
	series, branch, err := p.seriesUnderWay(o.path)
	if series == "" {
		return err
	}
	return Refuse("%s is going through one pull request a unit; go on with `pawl run --pr=unit`, or delete %s to start afresh", o.path, branch)
}

// seriesOr gives the state of the plan's series, if one is under way.
func (p *Project) seriesOr(otherwise *core.State) (*core.State, error) {
	series, _, err := p.seriesUnderWay(otherwise.Run.Plan)
	if series == "" {
		return otherwise, err
	}
	look, err := p.Look(series)
	if err != nil {
		return nil, err
	}
	return look.State, nil
}

// LookWhole is Look, but for a unit's run it gives the series.
func (p *Project) LookWhole(id event.RunID) (*Look, error) {
	run, err := p.Store.Find(id)
	if err != nil {
		return nil, err
	} else if run.Started.InSeries() {
		id = run.Started.Series
	}
	return p.Look(id)
}

// logOfSeries tells the stories of a series' units as one, or that of one task.
func (p *Project) logOfSeries(series ledger.Run, task plan.TaskID) (lines []view.Line, err error) {
	if task != "" {
		run, err := p.runOf(series, task)
		if err != nil {
			return nil, err
		}
		return logOf(run, task)
	}
	runs, err := p.unitRuns(series.Started.Run)
	for _, run := range append(runs, series) {
		more, err := logOf(run, "")
		if lines = append(lines, more...); err != nil {
			return lines, err
		}
	}
	slices.SortStableFunc(lines, func(a, b view.Line) int { return a.Time.Compare(b.Time) })
	return lines, err
}

// verifyUnits adds what verifying each unit's run finds.
func (p *Project) verifyUnits(ctx context.Context, series *view.Verification) error {
	runs, err := p.unitRuns(series.Run)
	for _, run := range runs {
		unit, err := p.Verify(ctx, run.Started.Run)
		if err != nil {
			return err
		}
		series.Records, series.Receipts, series.Commits = series.Records+unit.Records, series.Receipts+unit.Receipts, series.Commits+unit.Commits
		series.Findings = append(series.Findings, unit.Findings...)
	}
	return err
}

// pollUnits follows the runs of a series, and puts its state together again when one has grown.
func (f *Follower) pollUnits(changed bool) (bool, error) {
	runs, err := f.project.unitRuns(f.look.Run.Run)
	if f.units == nil {
		f.units = map[event.RunID]*Follower{}
	}
	grown := changed
	for _, run := range runs {
		unit := f.units[run.Started.Run]
		if unit == nil {
			unit = f.project.Follow(run)
			unit.Tell, f.units[run.Started.Run] = f.hear, unit
		}
		before := unit.mark
		stirred, err := unit.Poll()
		if changed, grown = changed || stirred, grown || unit.mark != before; err != nil {
			return changed, err
		}
	}
	if err != nil || !grown {
		return changed, err
	}
	state := core.New()
	if _, err = f.look.Records.Replay(ledger.Mark{}, state.Apply); err == nil {
		f.look.State, err = state, f.project.includeUnits(state)
	}
	return true, err
}
