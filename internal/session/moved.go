package session

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"pawl/internal/event"
	"pawl/internal/gitid"
)

// planIn gives the path of a run's plan in a tree, following it if it was
// renamed since the run began. A folder is where most of its files went.
func (p *Project) planIn(ctx context.Context, run *event.RunStarted, tree gitid.Tree) string {
	if _, err := fs.Stat(p.Repo.FS(ctx, tree), run.Plan); err == nil {
		return run.Plan
	}
	// Should git fail, reading the plan at its old path says what is missing.
	renames, _ := p.Repo.Renames(ctx, run.Base.Tree, tree)
	moved, votes := run.Plan, map[string]int{}
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		within, ofPlan := strings.CutPrefix(from, run.Plan)
		to, alike := strings.CutSuffix(renames[from], within)
		if !ofPlan || !alike || within != "" && within[0] != '/' {
			continue
		}
		if votes[to]++; votes[to] > votes[moved] {
			moved = to
		}
	}
	return moved
}

// isRunOf reports whether a run's plan is the one at this path in the user's commit.
func (p *Project) isRunOf(ctx context.Context, run *event.RunStarted, planPath, tag string, at head) bool {
	return !run.InSeries() && run.Tag == tag && (run.Plan == planPath || p.hasBranch(run.Branch) && p.planIn(ctx, run, at.rev.Tree) == planPath)
}
