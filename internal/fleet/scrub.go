package fleet

import (
	"context"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/step"
)

// scrub takes this machine's secrets out of the commits of a step that are about
// to be pushed: the task's work, and the edits on the step's ref. Either may be zero.
func scrub(ctx context.Context, secrets step.Secrets, job *step.Job, work *event.Change, edits *gitid.Rev) (err error) {
	since, under := job.Brief.Guard, job.Brief.Work.Base
	if job.Kind == event.StepUpkeep {
		under = job.Brief.Work.Head
	}
	written := work.Head
	if !written.IsZero() {
		if work.Head, err = secrets.Scrubbed(ctx, written, since, work.Base.Commit); err != nil {
			return err
		}
		under = work.Head
	}
	switch *edits {
	case gitid.Rev{}:
	case written:
		*edits = work.Head
	default:
		*edits, err = secrets.Scrubbed(ctx, *edits, since, under.Commit)
	}
	return err
}
