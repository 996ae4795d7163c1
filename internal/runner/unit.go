package runner

import (
	"context"
	"slices"
	"strings"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/runs"
)

// Unit is a unit of a series that has yet to be merged.
type Unit struct {
	Name string
	// After names the units that must merge before it starts.
	After []string
	// start is the commit of the base that its run begins at, or catches up with.
	start gitid.Rev
}

// Units reads the plan at a commit of the base, and lists what is left of the
// selection. The marks there say what has merged, however that was done.
func (s *Series) Units(ctx context.Context, base gitid.Rev) (units []Unit, err error) {
	loaded, err := s.planAt(ctx, base)
	if err != nil {
		return nil, err
	}
	states, err := runs.UnitStates(s.Project, s.Run.Run)
	if err != nil {
		return nil, err
	}
	latest := map[string]*core.State{}
	for _, state := range states {
		if state.Pull.Merged() || s.HasBranch(state.Run.Branch) {
			latest[state.Run.Unit] = state
		}
	}
	left := map[string]*Unit{}
	for i := range loaded.Tasks {
		if t := &loaded.Tasks[i]; left[t.Group] == nil && !settled(t, latest[t.Group]) {
			left[t.Group] = unitOf(t, latest[t.Group], base)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := selectUnits(left, s.journal.State.Opened.Only)
	for _, set := range loaded.Sets {
		if unit := left[string(set.ID)]; unit != nil && wanted[unit.Name] {
			unit.After = slices.DeleteFunc(unit.After, func(name string) bool { return left[name] == nil })
			units = append(units, *unit)
		}
	}
	cfg, _ := s.Config()
	if planned := loaded.Fact(cfg); !s.journal.State.Describes(planned) {
		err = s.journal.Commit(planned)
	}
	return units, err
}

// settled reports whether a task asks nothing more of its unit's run, which may be nil.
func settled(t *plan.Task, run *core.State) bool {
	if run == nil {
		return t.Done
	}
	ran, known := run.Task(t.ID)
	skipped := known && ran.Stage == event.StageSkipped && (run.Pull.Merged() || run.Finished() && len(run.Landed) == 0)
	return !run.Pull.Outstanding() && (t.Done || skipped)
}

func unitOf(t *plan.Task, run *core.State, base gitid.Rev) *Unit {
	unit := &Unit{Name: t.Group, start: base}
	if run != nil && run.Pull.Outstanding() {
		// The base may hold this very work by now, so a look at the pull request comes first.
		unit.start = run.Run.Base
		return unit
	}
	for _, set := range t.After {
		unit.After = append(unit.After, string(set))
	}
	return unit
}

// selectUnits gives the units of the selected tasks and those that they wait for.
func selectUnits(left map[string]*Unit, only []plan.TaskID) map[string]bool {
	wanted := map[string]bool{}
	var want func(string)
	want = func(name string) {
		if unit := left[name]; unit != nil && !wanted[name] {
			wanted[name] = true
			for _, dep := range unit.After {
				want(dep)
			}
		}
	}
	for _, id := range only {
		want(id.Unit())
	}
	for name := range left {
		wanted[name] = wanted[name] || len(only) == 0
	}
	return wanted
}

// OpenUnit takes a unit's run, which is an ordinary one of that unit's tasks alone. share is laid round its executor.
func (s *Series) OpenUnit(ctx context.Context, unit Unit, share func(engine.Executor) engine.Executor, listeners Listeners) (*Session, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	branch := gitid.Branch(strings.TrimSuffix(string(s.Run.Branch), seriesMark) + git.RefPart(unit.Name))
	return Open(ctx, s.Project, Request{
		Branch: branch, Flags: s.Flags, Fleet: s.fleet,
		unit: unitRequest{
			name: unit.Name, series: s.Run.Run, plan: s.Run.Plan, at: project.Head{Branch: s.Run.From, Rev: unit.start}, share: share,
			retry: s.retry,
		},
	}, listeners)
}

// unitRequest is set for the run of one unit of a series.
type unitRequest struct {
	// retry is set if the series was opened by `pawl resume`.
	retry      bool
	name, plan string
	series     event.RunID
	// at stands in for the user's checkout.
	at    project.Head
	share func(engine.Executor) engine.Executor
}
