// Package steer gives a person's commands to a run, whether or not a process is driving it.
package steer

import (
	"context"
	"errors"
	"strings"
	"time"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/project"
	"pawl/internal/runs"
)

// steerPatience is how long a command waits for a run that is starting or ending.
const steerPatience = 30 * time.Second

// ErrNotLive is returned for a command that only a live run can follow.
var ErrNotLive = errors.New("the run is not going")

// Send gives a command to a run, and reports whether a live process took it.
// Either way it is in the ledger when Send returns.
func Send(ctx context.Context, p *project.Project, run ledger.Run, command engine.Command) (live bool, err error) {
	owner, err := runs.OfTask(p, run, command.Decision.Task)
	if err != nil {
		return false, err
	}
	live, err = deliver(ctx, p, owner, command, func() error { return sendToStopped(ctx, p, owner, command) })
	if live || err != nil || owner.Started.Run == run.Started.Run {
		return live, err
	}
	// The task is a unit's whose run has stopped. A live series takes that unit up again.
	live, err = deliver(ctx, p, run, command, func() error { return nil })
	return live && err == nil, nil
}

// deliver sends a command to the process that holds a run. If there is none, it calls stopped with the run's lock held.
func deliver(
	ctx context.Context, p *project.Project, run ledger.Run, command engine.Command, stopped func() error,
) (live bool, err error) {
	for deadline := time.Now().Add(steerPatience); ; time.Sleep(20 * time.Millisecond) {
		lock, err := p.Store.Lock(run.Started.Branch)
		held, isHeld := errors.AsType[*ledger.HeldError](err)
		switch {
		case err == nil:
			return false, errors.Join(stopped(), lock.Release())
		case !isHeld:
			return false, err
		}
		command.Run = run.Started.Run
		err = engine.Send(held.Holder.Socket, command)
		temporary := errors.Is(err, engine.ErrUnreachable) || errors.Is(err, engine.ErrEnded)
		if err == nil {
			return true, nil
		}
		if !temporary || time.Now().After(deadline) {
			return true, project.Refuse("%v", err)
		}
		if ctx.Err() != nil {
			return true, ctx.Err()
		}
	}
}

func sendToStopped(ctx context.Context, p *project.Project, run ledger.Run, command engine.Command) error {
	if command.Decision.Task == "" && command.Planned == nil {
		return ErrNotLive
	}
	journal, err := engine.OpenJournal(run)
	if err != nil {
		return err
	}
	if err = Record(ctx, p, journal, command); err == nil {
		err = journal.Commit()
	}
	return errors.Join(err, journal.Close())
}

// CheckRun refuses a command that is meant for an earlier run of the same branch.
func CheckRun(state *core.State, command engine.Command) error {
	if command.Run != "" && command.Run != state.Run.Run {
		return project.Refuse("run %s is over: run %s has its branch now", command.Run, state.Run.Run)
	}
	return nil
}

// Record checks a command and records it.
func Record(ctx context.Context, p *project.Project, journal *engine.Journal, command engine.Command) (err error) {
	state := journal.State
	if err := CheckRun(state, command); err != nil {
		return err
	}
	if command.Planned != nil {
		journal.Record(command.Planned.Fact())
		return nil
	}
	command.Decision.Work = event.Change{}
	if command.Decision.Choice == event.ChooseDone {
		if command.Decision.Work, err = handWork(ctx, p, state, command); err != nil {
			return err
		}
	}
	if err := p.KeepSecretsOut(ctx, state.Run.Base, &command.Decision); err != nil {
		return err
	}
	decision, err := state.Steer(command.Decision)
	if err != nil {
		return project.Refuse("%v", err)
	}
	journal.Record(decision)
	return nil
}

// handWork gives a person's own change: from the task's base if they built on
// its work, and otherwise from where their commit left the run branch.
func handWork(
	ctx context.Context, p *project.Project, state *core.State, command engine.Command,
) (work event.Change, err error) {
	t, err := state.Find(command.Decision.Task)
	if err != nil {
		return work, project.Refuse("%v", err)
	}
	if work.Head, _, err = p.Repo.Resolve(ctx, string(command.From)); err != nil {
		return work, err
	}
	fork, err := p.Repo.Run(ctx, "merge-base", string(state.Tip.Commit), string(work.Head.Commit))
	if err != nil {
		return work, project.Refuse("%s shares no history with %s", command.From.Short(), state.Run.Branch)
	}
	if work.Base, _, err = p.Repo.Resolve(ctx, strings.TrimSpace(fork)); err != nil {
		return work, err
	}
	if base := t.Work.Base; !base.IsZero() && base != work.Base {
		onBase, _ := p.Repo.IsAncestor(ctx, base.Commit, work.Head.Commit)
		if newer, _ := p.Repo.IsAncestor(ctx, work.Base.Commit, base.Commit); onBase && newer {
			work.Base = base
		}
	}
	return work, p.Keep(ctx, state, work.Head.Commit)
}
