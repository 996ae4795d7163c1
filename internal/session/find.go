package session

import (
	"context"
	"errors"
	"slices"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
)

// head is where the user's checkout stands.
type head struct {
	branch gitid.Branch
	rev    gitid.Rev
}

func (p *Project) head(ctx context.Context) (head, error) {
	branch, rev, err := p.Repo.Head(ctx)
	if errors.Is(err, git.ErrNoCommits) {
		return head{}, Refuse("%v, and pawl works from commits; commit your plan first (`git add -A && git commit`)", err)
	}
	return head{branch, rev}, err
}

func (p *Project) hasBranch(branch gitid.Branch) bool {
	_, found, _ := p.Repo.Resolve(context.Background(), string(branch.Ref()))
	return found
}

// latestRun gives the newest run that matches, or nil.
func (p *Project) latestRun(matches func(*event.RunStarted) bool) (*ledger.Run, error) {
	runs, err := p.Store.Runs()
	var latest *ledger.Run
	for i := range runs {
		if matches(&runs[i].Started) && (latest == nil || runs[i].Began.After(latest.Began)) {
			latest = &runs[i]
		}
	}
	return latest, err
}

// branchFor gives the branch on which a plan was last run from here, or "".
func (p *Project) branchFor(ctx context.Context, planPath, tag string, at head) (gitid.Branch, error) {
	run, err := p.latestRun(func(r *event.RunStarted) bool {
		return (r.From == at.branch || r.Branch == at.branch) && p.isRunOf(ctx, r, planPath, tag, at)
	})
	if run == nil {
		return "", err
	}
	return run.Started.Branch, nil
}

// startOf gives the newest commit of the run's starting branch, or the zero Rev if that is gone.
func (p *Project) startOf(ctx context.Context, run *event.RunStarted, at head) (gitid.Rev, error) {
	switch run.From {
	case at.branch:
		return at.rev, nil
	case "":
		return gitid.Rev{}, nil
	}
	rev, _, err := p.Repo.Resolve(ctx, string(run.From.Ref()))
	return rev, err
}

// fate is what has become of a run's branch.
type fate int

const (
	ongoing fate = iota
	merged
	deleted
)

// fateOf says whether the next run of the plan goes on with this one.
func (p *Project) fateOf(ctx context.Context, state *core.State, at head, cfg *config.Config) (fate, error) {
	tip, exists, err := p.Repo.Resolve(ctx, string(state.Run.Branch.Ref()))
	if err != nil {
		return ongoing, err
	}
	if state.Run.Unit != "" && state.Pull.Merged() {
		return merged, nil
	} else if state.Run.Unit != "" && exists {
		return ongoing, nil
	}
	planning := state.Intake.Open() || len(state.Arriving(event.FromIntake)) > 0
	if state.Draft() && !planning {
		return deleted, nil
	}
	if at.branch == state.Run.Branch || state.Draft() || exists && (planning || len(state.Replays()) > 0 || slices.ContainsFunc(state.Tasks, approvedProposal)) {
		return ongoing, nil
	}
	if len(state.Landed) > 0 && at.rev != state.Run.Base {
		// Commits that a person added to the branch must be merged too.
		last := state.Tip
		if state.Pull.Merged() {
			last, _, err = p.Repo.Resolve(ctx, string(state.Pull.Pushed))
		} else if exists {
			last = tip
		}
		if err != nil {
			return ongoing, err
		}
		if in, err := p.holds(ctx, at.rev, last, state, cfg); err != nil || in {
			return merged, err
		}
	}
	if !exists {
		return deleted, nil
	}
	return ongoing, nil
}

// approvedProposal reports whether a person has accepted an edit that is yet to land.
func approvedProposal(t *core.Task) bool {
	return t.Origin() == event.FromProposal && t.Stage == event.StageGate
}
