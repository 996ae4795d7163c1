package pull

import (
	"context"

	"pawl/internal/event"
	"pawl/internal/forge"
)

// look reads all that decisions depend on, at once.
func (f *follower) look(ctx context.Context) error {
	f.resting()
	f.seen, f.dated = &sight{}, false
	if f.Number == 0 {
		return f.readBase(ctx)
	}
	if err := f.readPull(ctx); err != nil || !f.seen.pull.Open {
		return err
	}
	for _, read := range []func(context.Context) error{f.readRemarks, f.readRules, f.readChecks, f.readBase} {
		if err := read(ctx); err != nil {
			return err
		}
	}
	return nil
}

// wait reads the next part of the sight again, letting a poll pass before every request.
func (f *follower) wait(ctx context.Context) error {
	ctx = forge.Paced(ctx, func(ctx context.Context) error { return f.Clock.Sleep(ctx, f.rules.Poll) })
	// What is said changes the pull request's time, but that counts only whole seconds.
	turns := []func(context.Context) error{f.pollPull, f.readChecks, f.pollPull, f.readChecks, f.pollPull, f.readBase, f.readRemarks}
	f.dated = true
	f.turns++
	return turns[f.turns%len(turns)](ctx)
}

func (f *follower) pollPull(ctx context.Context) error {
	before := f.seen.pull.Updated
	if err := f.readPull(ctx); err != nil || !f.seen.pull.Open || f.seen.pull.Updated.Equal(before) {
		return err
	}
	return f.readRemarks(ctx)
}

func (f *follower) readPull(ctx context.Context) (err error) {
	if f.seen.pull, err = f.forge.Pull(ctx, f.Number); err == nil {
		f.seen.strayed = f.seen.pull.Base != f.Base
		f.seen.headIn, err = f.holdsWorkOf(ctx, f.seen.pull.Head)
	}
	return err
}

func (f *follower) readRemarks(ctx context.Context) (err error) {
	f.seen.remarks, err = f.forge.Remarks(ctx, f.Number)
	return err
}

func (f *follower) readRules(ctx context.Context) (err error) {
	f.seen.ciWithheld = f.forge.WithholdsCI(f.seen.pull, f.project.Repo.FS(ctx, f.tree))
	f.seen.required, err = f.forge.Required(ctx, f.Base)
	return err
}

func (f *follower) readChecks(ctx context.Context) (err error) {
	if f.seen.checks, err = f.forge.Checks(ctx, f.Pushed); err != nil {
		return err
	}
	f.noteChecks(f.Clock.Now())
	if f.HasCI || len(f.seen.checks) == 0 {
		return nil
	}
	return f.record(func(p *event.Pull) { p.HasCI = true })
}

func (f *follower) readBase(ctx context.Context) error {
	tip, err := f.forge.Tip(ctx, f.Base)
	if err == nil && tip != "" {
		f.seen.baseIn, err = f.holdsBase(ctx, tip)
	}
	return err
}
