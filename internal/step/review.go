package step

import (
	"context"

	"pawl/internal/core"
	"pawl/internal/event"
)

// maxDiffBytes bounds the diff in a prompt. The agent can read the rest in its workspace.
const maxDiffBytes = 200 << 10

func (p *Performer) review(ctx context.Context, job *Job, result *event.Result) error {
	request, err := p.request(ctx, job)
	if err != nil {
		return err
	}
	ws, err := p.Pool.Acquire(ctx, job.At)
	if err != nil {
		return err
	}
	defer ws.Release()
	_, err = p.Ask(ctx, ws, request, result)
	return err
}

// diffs gives the task's own change, and the part of it made since the last review.
func (p *Performer) diffs(ctx context.Context, brief *core.Brief) (whole, fix string, err error) {
	if whole, err = p.Repo.Patch(ctx, brief.Guard, brief.Work.Head.Tree, maxDiffBytes); err != nil || brief.Reviewed.IsZero() {
		return whole, "", err
	}
	// Once a person has expired the reflogs and pruned, the whole change must do.
	if _, kept, err := p.Repo.Resolve(ctx, string(brief.Reviewed.Head.Commit)); err != nil || !kept {
		return whole, "", err
	}
	defer p.Repo.HoldOffGC(ctx)()
	// The reviewed work may have lain on another base, whose changes are not the fix.
	before, _, err := p.apply(ctx, brief.Reviewed, brief.Work.Base.Tree)
	if err != nil {
		return "", "", err
	}
	fix, err = p.Repo.Patch(ctx, before, brief.Work.Head.Tree, maxDiffBytes/2)
	return whole, fix, err
}
