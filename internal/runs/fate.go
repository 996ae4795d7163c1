package runs

import (
	"context"
	"slices"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/project"
)

// StartOf gives the newest commit of the run's starting branch, or the zero Rev if that is gone.
func StartOf(ctx context.Context, p *project.Project, run *event.RunStarted, at project.Head) (gitid.Rev, error) {
	switch run.From {
	case at.Branch:
		return at.Rev, nil
	case "":
		return gitid.Rev{}, nil
	}
	rev, _, err := p.Repo.Resolve(ctx, string(run.From.Ref()))
	return rev, err
}

// Fate is what has become of a run's branch.
type Fate int

// The fates of a branch.
const (
	Ongoing Fate = iota
	Merged
	Deleted
)

// FateOf says whether the next run of the plan goes on with this one.
func FateOf(ctx context.Context, p *project.Project, state *core.State, at project.Head, cfg *config.Config) (Fate, error) {
	tip, exists, err := p.Repo.Resolve(ctx, string(state.Run.Branch.Ref()))
	if err != nil {
		return Ongoing, err
	}
	if state.Run.Unit != "" && state.Pull.Merged() {
		return Merged, nil
	} else if state.Run.Unit != "" && exists {
		return Ongoing, nil
	}
	planning := state.Planning.Open() || len(state.Arriving(event.FromPlanning)) > 0
	if state.Draft() && !planning {
		return Deleted, nil
	}
	if at.Branch == state.Run.Branch || state.Draft() || exists && (planning || len(state.Replays()) > 0 || slices.ContainsFunc(state.Tasks, approvedProposal)) {
		return Ongoing, nil
	}
	if len(state.Landed) > 0 && at.Rev != state.Run.Base {
		// Commits that a person added to the branch must be merged too.
		last := state.Tip
		if state.Pull.Merged() {
			last, _, err = p.Repo.Resolve(ctx, string(state.Pull.Pushed))
		} else if exists {
			last = tip
		}
		if err != nil {
			return Ongoing, err
		}
		if in, err := Holds(ctx, p, at.Rev, last, state, cfg); err != nil || in {
			return Merged, err
		}
	}
	if !exists {
		return Deleted, nil
	}
	return Ongoing, nil
}

// approvedProposal reports whether a person has accepted an edit that is yet to land.
func approvedProposal(t *core.Task) bool {
	return t.Origin() == event.FromProposal && t.Stage == event.StageGate
}

// FateNow finds out what a person has done with a run's branch, whichever branch
// they are on. Where that cannot be told, the ledger's word stands.
func FateNow(ctx context.Context, p *project.Project, state *core.State) Fate {
	at, err := p.Head(ctx)
	if err != nil {
		return Ongoing
	}
	if start, err := StartOf(ctx, p, &state.Run, at); err == nil && !start.IsZero() {
		at = project.Head{Branch: state.Run.From, Rev: start}
	}
	cfg, err := p.OfRun(&state.Run).Config()
	if err != nil {
		return Ongoing
	}
	found, err := FateOf(ctx, p, state, at, cfg)
	if err != nil {
		return Ongoing
	}
	return found
}

// Unmerged lists the runs from this branch that have landed work which it lacks.
func Unmerged(ctx context.Context, p *project.Project) ([]event.RunStarted, error) {
	at, err := p.Head(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := p.Store.Runs()
	slices.SortFunc(runs, func(a, b ledger.Run) int { return b.Began.Compare(a.Began) })
	var open []event.RunStarted
	seen := map[gitid.Branch]bool{}
	for _, run := range runs {
		started := run.Started
		replaced := seen[started.Branch]
		if seen[started.Branch] = true; replaced || started.From != at.Branch || started.InSeries() || !p.HasBranch(started.Branch) {
			continue
		}
		if state, _, err := engine.Replay(run); err == nil && len(state.Landed)+len(state.Replays()) > 0 && !state.Merged && FateNow(ctx, p, state) == Ongoing {
			open = append(open, started)
		}
	}
	return open, err
}
