package runner

import (
	"context"
	"errors"

	"pawl/internal/core"
	"pawl/internal/event"
)

// needsRehearsal reports whether a run has any check, set-up or hook to try before it spends.
func (s *Session) needsRehearsal(ctx context.Context, policy *event.Policy) (bool, error) {
	if len(policy.TaskChecks)+len(policy.Suite) > 0 {
		return true, nil
	}
	return s.Performer.Pool.NeedsRehearsal(ctx, s.at.Rev.Tree)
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
	_, err = s.Performer.Rehearse(ctx, pl.State.Planning.At, rehearsal)
	if fault, ok := errors.AsType[*event.Fault](err); ok {
		fault.Fix += ", then run `pawl resume`"
		return &StalledError{*fault.Reason()}
	}
	pl.rehearsed = err == nil
	return err
}
