package session

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/source"
	"pawl/internal/step"
)

// planIn gives the path of a run's plan in a tree, following it if it was
// renamed since the run began. A folder is where most of its files went.
func (p *Project) planIn(ctx context.Context, run *event.RunStarted, tree gitid.Tree) string {
	if _, err := fs.Stat(p.Repo.FS(ctx, tree), run.Plan); err == nil {
		return run.Plan
	}
	// Should git fail, reading the plan at its old path says what is missing.
	renames, _ := p.Repo.Renames(ctx, run.Base.Tree, tree)
	archived, _ := step.FindPlanMoves(ctx, p.Repo, run.Base.Tree, tree, []string{run.Plan, run.Plan + "/"})
	for _, move := range archived {
		renames[move.From] = move.To
	}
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

// planInMerged is planIn for a tree that has both this run's work and start, which may be "". The plan is where start
// has it, unless a task has moved it.
func (p *Project) planInMerged(ctx context.Context, run *event.RunStarted, merged, start gitid.Tree) string {
	planPath := p.planIn(ctx, run, cmp.Or(start, merged))
	if _, err := fs.Stat(p.Repo.FS(ctx, merged), planPath); err == nil {
		return planPath
	}
	return p.planIn(ctx, run, merged)
}

// isRunOf reports whether a run's plan is the one at this path in the user's commit.
func (p *Project) isRunOf(ctx context.Context, run *event.RunStarted, planPath, tag string, at head) bool {
	return !run.InSeries() && source.SameTag(run.Tag, tag) &&
		(run.Plan == planPath || p.hasBranch(run.Branch) && p.planIn(ctx, run, at.rev.Tree) == planPath)
}
