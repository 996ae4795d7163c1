package pull

import (
	"context"
	"errors"
	"slices"
	"time"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/runner"
	"pawl/internal/step"
)

// maxFailures bounds the failures in a row that are waited out.
const maxFailures = 6

// follower sees one run through its pull request, beside the run's own loop.
type follower struct {
	*Remote
	situation
	session *runner.Session
	run     event.RunStarted
	// stirred gets a signal when the run records something, and resting is told when it has nothing to build.
	stirred chan struct{}
	resting func()
	// dated is set once the sight has been pieced together over time.
	dated           bool
	turns, failures int
}

// Drive drives a session, and takes its branch through a pull request whenever all has landed.
func (r *Remote) Drive(ctx context.Context, s *runner.Session) (event.RunState, error) {
	return r.drive(ctx, s, func() {})
}

func (r *Remote) drive(ctx context.Context, s *runner.Session, resting func()) (event.RunState, error) {
	f := &follower{Remote: r, session: s, run: s.State.Run, stirred: make(chan struct{}, 1), resting: resting}
	f.situation = situation{rules: r.settings, since: r.Clock.Now()}
	if err := f.glance(ctx); err != nil {
		return event.RunInterrupted, err
	}
	s.Stay, s.Observers = true, append(slices.Clip(s.Observers), f.stir)
	following, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		f.letGo(following, f.follow(following))
	}()
	outcome, err := s.Drive(ctx)
	if stop(); err == nil {
		<-ended
	}
	return outcome, err
}

// glance keeps agents from working on for a pull request that a person has merged. The loop has yet to start.
func (f *follower) glance(ctx context.Context) error {
	known := f.session.State.Pull
	if known.Number == 0 || known.Merged() || f.session.State.AtRest() {
		return nil
	}
	// A failure is met again, and told, by the first look.
	if pull, _ := f.forge.Pull(ctx, known.Number); !pull.Merged {
		return nil
	}
	known.Stage, known.Intent = event.PullMerged, ""
	return f.session.Journal.Commit(&known)
}

// stir is an engine.Observer that wakes the follower.
func (f *follower) stir(*core.State, event.Event) (announce func()) {
	return func() {
		select {
		case f.stirred <- struct{}{}:
		default:
		}
	}
}

// letGo allows the loop to end, with the reason why a person is needed if there is one.
func (f *follower) letGo(ctx context.Context, cause error) {
	if ctx.Err() != nil {
		return
	}
	// It fails only if the loop has ended by itself.
	_ = f.session.Do(func() error {
		if f.session.Stay = false; cause != nil {
			known := f.session.State.Pull
			known.Waits = step.Classify(cause).Reason()
			known.Waits.Message = f.redactor.String(known.Waits.Message)
			f.session.Record(&known)
		}
		return nil
	})
}

// follow decides and acts until pawl's part is done.
func (f *follower) follow(ctx context.Context) error {
	for {
		if err := f.session.Do(f.readStanding); err != nil {
			return err
		}
		f.now = f.Clock.Now()
		next, why := f.decide()
		if f.dated && f.seen != nil && next != actWait && next != actIdle {
			next = actLook
		}
		switch next {
		case actFinish:
			return nil
		case actHold:
			return &event.Fault{Class: event.SetupFault, Code: why.Code, Message: why.Message, Fix: why.Fix}
		}
		if err := f.weather(ctx, next, f.perform(ctx, next)); err != nil {
			return err
		}
	}
}

// weather waits out a failure that may pass, and gives one that will not.
func (f *follower) weather(ctx context.Context, done act, err error) error {
	if err == nil {
		if done != actLook {
			f.failures = 0
		}
		// A merge that was refused has moved nothing on, so the wait for it goes on.
		if done != actLook && done != actWait && done != actMerge {
			f.since = f.Clock.Now()
		}
		return nil
	}
	fault, known := errors.AsType[*event.Fault](err)
	if !known || fault.Class != event.ProviderFault || f.failures == maxFailures {
		return err
	}
	rest := max(f.rules.Poll<<f.failures, time.Until(fault.ResetAt))
	if fault.ResetAt.After(time.Now().Add(f.rules.CIWait)) {
		return err
	}
	// Whether the effect took place is not known, so the next act is a look.
	f.seen, f.failures = nil, f.failures+1
	f.session.Tell(f.redactor.String(fault.Message) + "; trying again at " + f.Clock.Now().Add(rest).Local().Format(time.TimeOnly) + ".")
	return f.Clock.Sleep(ctx, rest)
}

// readStanding runs on the loop.
func (f *follower) readStanding() error {
	state := f.session.State
	f.standing = standing{Pull: state.Pull, tip: state.Tip.Commit, tree: state.Tip.Tree, atRest: state.AtRest()}
	if !f.atRest {
		return nil
	}
	f.alike, f.merging, f.numberDue = state.Alike(), state.Opened.Flags.Merge, state.NumberRecord() != nil
	f.replaced, f.fromBase = slices.Clone(state.Replaced), state.TakenFromBase()
	f.empty = len(state.Landed) == 0
	for _, t := range slices.Backward(state.Tasks) {
		if t.Origin() != event.FromFeedback {
			continue
		}
		f.answered, f.rounds = append(f.answered, t.Added.Answers...), f.rounds+1
		if t.Complete() && !slices.Contains(f.Replied, t.ID) {
			f.unreplied = t.ID
		}
	}
	return nil
}

// record stores a change to what is known of the pull request.
func (f *follower) record(change func(*event.Pull)) error {
	known := f.Pull
	change(&known)
	f.Pull = known
	return f.session.Do(func() error {
		f.session.Record(&known)
		return nil
	})
}

// holdsWorkOf reports whether the tip has a commit of the run branch, or had it before a rebase.
func (f *follower) holdsWorkOf(ctx context.Context, commit gitid.Commit) (bool, error) {
	if _, known, err := f.project.Repo.Resolve(ctx, string(commit)); err != nil || !known {
		return false, err
	}
	for _, tip := range append([]gitid.Commit{f.tip}, f.replaced...) {
		if held, err := f.project.Repo.IsAncestor(ctx, commit, tip); err != nil || held {
			return held, err
		}
	}
	return false, nil
}

// holdsBase reports whether the tip has the base's newest commit, and none that the base has since lost.
func (f *follower) holdsBase(ctx context.Context, base gitid.Commit) (bool, error) {
	if held, err := f.holds(ctx, base); err != nil || !held || f.fromBase == "" {
		return held, err
	}
	return f.project.Repo.IsAncestor(ctx, f.fromBase, base)
}

// holds reports whether the tip has a commit. One that was never fetched, it has not.
func (f *follower) holds(ctx context.Context, commit gitid.Commit) (bool, error) {
	if _, known, err := f.project.Repo.Resolve(ctx, string(commit)); err != nil || !known {
		return false, err
	}
	return f.project.Repo.IsAncestor(ctx, commit, f.tip)
}
