package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
)

// setupError is a fault of the set-up, with what a person can do about it.
type setupError struct {
	problem error
	fix     string
}

func (e *setupError) Error() string { return e.problem.Error() + "; " + e.fix }

func (e *setupError) Unwrap() error { return e.problem }

// ProbeCommit proves that git can make a commit here, signed if it is set to sign.
func ProbeCommit(ctx context.Context, repo *git.Repo, at gitid.Rev) error {
	switch err := repo.ProbeCommit(ctx, at); {
	case errors.Is(err, git.ErrNoIdentity):
		return &setupError{git.ErrNoIdentity,
			"run `git config --global user.name NAME` and `git config --global user.email ADDRESS`"}
	case errors.Is(err, git.ErrSigning):
		return &setupError{err,
			"make `git commit` sign without a prompt (unlock the key in its agent), or turn commit.gpgsign off"}
	default:
		return err
	}
}

// ProbeSandbox proves that confinement works on this machine.
func ProbeSandbox(ctx context.Context, supervisor *proc.Supervisor, cfg *config.Config) error {
	if err := os.MkdirAll(cfg.Workspaces, 0o700); err != nil {
		return &setupError{fmt.Errorf("the workspaces' folder cannot be made: %w", err),
			"set `workspaces` in " + config.FileName}
	}
	if err := supervisor.ProbeSandbox(ctx, cfg.Workspaces); err != nil {
		return &setupError{fmt.Errorf("the sandbox does not work here: %w", err), "--no-sandbox runs without it"}
	}
	return nil
}

// ProbeAgent proves that an agent's program is there, and that its settings can work.
func ProbeAgent(spec agent.Spec, policy *event.Policy) error {
	if fault := kinds.Locate(spec); fault != nil {
		return &setupError{fault, fault.Fix}
	}
	return ProbeSpec(spec, policy)
}

// ProbeSpec proves what can be of an agent without its program.
func ProbeSpec(spec agent.Spec, policy *event.Policy) error {
	made, err := kinds.New(spec)
	if err != nil {
		return &setupError{err, fmt.Sprintf("mend agents.%s in %s", spec.Name, config.FileName)}
	}
	if !made.Needs().ReportsCost && policy.RunBudgetUSD+policy.TaskBudgetUSD > 0 {
		err = &setupError{errors.New("it reports tokens and no cost, so a budget in dollars cannot be enforced"),
			"remove the budget, or use another agent"}
	}
	return errors.Join(err, made.Close())
}
