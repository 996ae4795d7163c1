// Package runs finds the run that a command means, and tells what has become of its branch.
package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/project"
	"pawl/internal/source"
)

// ErrNoRun is returned when there is no run to act on.
var ErrNoRun = errors.New("there is no run yet; start one with `pawl run`")

// UnknownRunError is returned for a run id that the repository does not hold.
type UnknownRunError struct{ ID, Latest event.RunID }

func (e *UnknownRunError) Error() string {
	return fmt.Sprintf("there is no run %q; the latest is %s", e.ID, e.Latest)
}

// Find gives the run with this id. Without an id it gives the run that a person most likely means: the project's that
// was last written to, where a series stands for its units.
func Find(p *project.Project, id event.RunID) (ledger.Run, error) {
	all, err := p.Store.Runs()
	if err != nil {
		return ledger.Run{}, err
	}
	if id != "" && len(all) > 0 {
		i := slices.IndexFunc(all, func(run ledger.Run) bool { return run.Started.Run == id })
		if i < 0 {
			return ledger.Run{}, &UnknownRunError{ID: id, Latest: all[0].Started.Run}
		}
		return all[i], nil
	}
	all = slices.DeleteFunc(all, func(run ledger.Run) bool { return run.Started.Unit != "" })
	if i := slices.IndexFunc(all, func(run ledger.Run) bool { return belongsTo(p, &run.Started) }); i >= 0 {
		return all[i], nil
	}
	if len(all) == 0 || p.OwnRunsOnly {
		return ledger.Run{}, ErrNoRun
	}
	return all[0], nil
}

// belongsTo reports whether a run is the project's, or builds the project's plan from the repository's root.
func belongsTo(p *project.Project, run *event.RunStarted) bool {
	return run.Folder == p.Folder || run.Folder == "" && strings.HasPrefix(run.Plan, p.Folder+"/")
}

// Newest gives the run that began last among those that match, or nil.
func Newest(p *project.Project, matches func(*event.RunStarted) bool) (*ledger.Run, error) {
	found, err := Matching(p, matches)
	if len(found) == 0 {
		return nil, err
	}
	return &found[len(found)-1], err
}

// Matching lists the runs that match, in the order in which they began.
func Matching(p *project.Project, matches func(*event.RunStarted) bool) ([]ledger.Run, error) {
	found, err := p.Store.Runs()
	found = slices.DeleteFunc(found, func(run ledger.Run) bool { return !matches(&run.Started) })
	slices.SortFunc(found, func(a, b ledger.Run) int { return a.Began.Compare(b.Began) })
	return found, err
}

// BranchFor gives the branch on which a plan was last run from here, or "".
func BranchFor(ctx context.Context, p *project.Project, planPath, tag string, at project.Head) (gitid.Branch, error) {
	run, err := Newest(p, func(r *event.RunStarted) bool {
		return (r.From == at.Branch || r.Branch == at.Branch) && IsRunOf(ctx, p, r, planPath, tag, at)
	})
	if run == nil {
		return "", err
	}
	return run.Started.Branch, nil
}

// IsRunOf reports whether a run's plan is the one at this path in the user's commit.
func IsRunOf(
	ctx context.Context, p *project.Project, run *event.RunStarted, planPath, tag string, at project.Head,
) bool {
	return !run.InSeries() && source.SameTag(run.Tag, tag) &&
		(run.Plan == planPath || p.HasBranch(run.Branch) && p.PlanIn(ctx, run, at.Rev.Tree) == planPath)
}
