package session

import (
	"context"
	"errors"
	"os"
	"slices"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/step"
	"pawl/internal/view"
)

// needsRehearsal reports whether a run has any check, set-up or hook to try before it spends.
func (s *Session) needsRehearsal(ctx context.Context, policy *event.Policy) (bool, error) {
	if len(policy.TaskChecks)+len(policy.Suite) > 0 {
		return true, nil
	}
	return s.Performer.Pool.NeedsRehearsal(ctx, s.at.rev.Tree)
}

// rehearse finds a fault of the set-up before the planner is paid. A check may fail, since the plan may make it pass.
func (pl *Planning) rehearse(ctx context.Context) error {
	s := pl.session
	needed, err := s.needsRehearsal(ctx, &pl.policy)
	if err != nil || !needed || pl.rehearsed {
		return err
	}
	rehearsal := core.RehearsalOf(&pl.policy, pl.yes)
	rehearsal.Required = false
	_, err = s.Performer.Rehearse(ctx, pl.State.Intake.At, rehearsal)
	if fault, ok := errors.AsType[*event.Fault](err); ok {
		fault.Fix += ", then run `pawl resume`"
		return &StalledError{*fault.Reason()}
	}
	pl.rehearsed = err == nil
	return err
}

// rehearsal goes through a run's rehearsal afresh, and leaves no workspace behind.
func (d *doctor) rehearsal(ctx context.Context, cfg *config.Config, loaded *Loaded) view.Finding {
	const subject = "rehearsal"
	policy, _ := PolicyOf(cfg, loaded, os.DirFS(d.root), event.Flags{}) // a missing spec is the plan's finding
	rehearsal := core.RehearsalOf(&policy, false)
	if i := slices.IndexFunc(loaded.Tasks, func(t plan.Task) bool { return !t.Done }); i >= 0 {
		first := &loaded.Tasks[i]
		rehearsal.Task = core.Entry{Task: first.ID, Title: first.Title, Group: first.Group}
	}
	var outcome step.Rehearsed
	err := d.project.WithPerformer(cfg, func(performer *step.Performer) error {
		at, err := d.project.head(ctx)
		if err := errors.Join(err, performer.ForgetRehearsal()); err != nil {
			return err
		}
		outcome, err = performer.Rehearse(ctx, at.rev, rehearsal)
		return errors.Join(err, performer.Pool.DiscardIdle())
	})
	if err != nil {
		fault := step.Classify(err)
		return view.Bad(subject, fault.Message, fault.Fix)
	}
	if failed := event.Blocking(outcome.Checks); len(failed) > 0 {
		reason := core.BaselineFailure(failed[0], "pawl run")
		return view.Bad(subject, reason.Message, reason.Fix)
	}
	if len(outcome.Tolerated) > 0 {
		return view.Doubtful(subject,
			view.List(outcome.Tolerated, 3)+" fails before any work, so a run cannot tell if a task breaks it",
			"make it pass, or name another command with `pawl config set checks.suite 'COMMAND'`")
	}
	return view.Good(subject, "the set-up, the project's checks and the hooks work in a workspace")
}
