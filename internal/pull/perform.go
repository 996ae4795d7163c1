package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/gitid"
	"pawl/internal/safe"
	"pawl/internal/view"
)

// maxTitleRunes keeps under GitHub's limit of 256 characters.
const maxTitleRunes = 200

func (f *follower) perform(ctx context.Context, next act) error {
	switch next {
	case actLook:
		return f.look(ctx)
	case actWait:
		return f.wait(ctx)
	case actNoteMerged:
		if f.Pushed != f.tip {
			f.session.Tell(fmt.Sprintf("Pull request #%d was merged without the commits after %s, which stay on %s.", f.Number, f.Pushed.Short(), f.run.Branch))
		}
		return f.record(func(p *event.Pull) { p.Stage, p.Intent = event.PullMerged, "" })
	case actNoteInReview:
		return f.record(func(p *event.Pull) { p.Stage = event.PullInReview })
	case actNoteSettled:
		return f.record(func(p *event.Pull) { p.Settled = f.watched.digest })
	case actRecordNumber:
		return f.add((*core.State).NumberRecord)
	case actTakeBase:
		return f.takeIn(ctx, f.Base)
	case actTakeHead:
		return f.takeIn(ctx, f.run.Branch)
	case actFeedBack:
		return f.feedBack(ctx)
	case actPush:
		return f.effect(ctx, event.PullPush, f.push)
	case actCreate:
		return f.effect(ctx, event.PullCreate, f.create)
	case actDescribe:
		return f.effect(ctx, event.PullDescribe, f.describe)
	case actReply:
		return f.effect(ctx, event.PullReply, f.reply)
	case actMerge:
		f.Stage = event.PullMerging
		return f.effect(ctx, event.PullMerge, f.merge)
	}
	f.seen = nil
	select {
	case <-f.stirred:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// effect records the intent, acts on the remote, and records what the action then knows.
func (f *follower) effect(ctx context.Context, intent event.PullEffect, do func(context.Context) error) error {
	if err := f.record(func(p *event.Pull) { p.Intent = intent }); err != nil {
		return err
	}
	if err := do(ctx); err != nil {
		return err
	}
	return f.record(func(p *event.Pull) { p.Intent = "" })
}

// add gives the run a task.
func (f *follower) add(task func(*core.State) *event.TaskAdded) error {
	f.seen = nil
	return f.session.Do(func() error {
		f.session.Record(task(f.session.State))
		return nil
	})
}

func (f *follower) feedBack(ctx context.Context) error {
	said := f.feedback()
	body := f.session.Performer.Redactor.String(said.body(func(check forge.Check) string { return f.forge.Log(ctx, check) }))
	return f.add(func(state *core.State) *event.TaskAdded {
		return state.Feedback(said.title(), body, said.ids(), f.rounds < f.rules.Rounds)
	})
}

func (f *follower) takeIn(ctx context.Context, branch gitid.Branch) error {
	rev, err := f.fetch(ctx, branch)
	if err != nil {
		return err
	}
	f.seen, f.catchUps = nil, f.catchUps+1
	holds := f.holdsBase
	if branch == f.run.Branch {
		holds = f.holdsWorkOf
	}
	if has, err := holds(ctx, rev.Commit); err != nil || has {
		return err
	}
	return f.session.Do(func() error { return f.session.TakeIn(ctx, branch, f.upstream.Name+"/"+string(branch), rev) })
}

func (f *follower) push(ctx context.Context) error {
	// A branch that outlived its merged pull request holds nothing that the base lacks.
	var spent gitid.Commit
	if f.Pushed == "" {
		earlier, err := f.forge.Pulls(ctx, f.run.Branch)
		if err != nil {
			return err
		} else if len(earlier) > 0 && earlier[0].Merged {
			spent = earlier[0].Head
		}
	}
	if len(f.replaced) > 0 {
		// After a rebase, the tip has all the work of the head that was last seen.
		spent = cmp.Or(f.seen.pull.Head, f.Pushed, spent)
	}
	if err := f.upstream.Push(ctx, f.run.Branch, f.tip, spent); err != nil {
		return pushRefused(err, fmt.Sprintf("see to what %s says, or delete its %s if that is left over from other work", f.upstream.Name, f.run.Branch))
	}
	f.seen, f.Pushed, f.PushedAt = nil, f.tip, f.Clock.Now()
	return nil
}

// create looks first: pawl may have died just after creating it.
func (f *follower) create(ctx context.Context) error {
	pulls, err := f.forge.Pulls(ctx, f.run.Branch)
	if err != nil {
		return err
	}
	ours := slices.IndexFunc(pulls, func(p forge.Pull) bool { return p.Open || p.Head == f.Pushed })
	if ours < 0 {
		title, body, err := f.words()
		if err != nil {
			return err
		}
		created, err := f.forge.Create(ctx, f.run.Branch, f.Base, title, body)
		if err != nil {
			return err
		}
		pulls, ours, f.Described = []forge.Pull{created}, 0, f.tip
	}
	f.seen, f.Stage, f.Number, f.URL = nil, event.PullOpen, pulls[ours].Number, pulls[ours].URL
	return nil
}

func (f *follower) words() (title, body string, err error) {
	err = f.session.Do(func() error {
		title, body = titleOf(f.session.State), f.Body(f.session.State)
		return nil
	})
	hide := f.session.Performer.Redactor.String
	return hide(title), hide(body), err
}

// titleOf names the unit or the plan, and its first tasks.
func titleOf(state *core.State) string {
	var titles []string
	for _, t := range state.Landed {
		if t.Origin() == event.FromPlan {
			titles = append(titles, t.Title)
		}
	}
	title := []rune(safe.Line(cmp.Or(state.Run.Unit, state.Run.Plan) + ": " + view.List(titles, 2)))
	return string(title[:min(len(title), maxTitleRunes)])
}

func (f *follower) describe(ctx context.Context) error {
	_, body, err := f.words()
	if err != nil {
		return err
	}
	f.Described = f.tip
	return f.forge.Describe(ctx, f.Number, body)
}

func (f *follower) reply(ctx context.Context) error {
	var text string
	if err := f.session.Do(func() error {
		t, _ := f.session.State.Task(f.unreplied)
		text = reply(f.run.Run, t)
		return nil
	}); err != nil {
		return err
	}
	f.Replied = append(slices.Clip(f.Replied), f.unreplied)
	if slices.ContainsFunc(f.seen.remarks, func(r forge.Remark) bool { return strings.HasPrefix(r.Text, mark(f.run.Run, f.unreplied)) }) {
		return nil
	}
	return f.forge.Comment(ctx, f.Number, text)
}

func (f *follower) merge(ctx context.Context) error {
	err := f.forge.Merge(ctx, f.Number, f.tip, f.rules.Method)
	if fault, ok := errors.AsType[*event.Fault](err); ok && fault.Code == event.CodePullUnapproved {
		if f.refusal.message != fault.Message {
			f.session.Tell(f.redactor.String(fmt.Sprintf("Pull request #%d waits. %s", f.Number, fault.Message)))
		}
		f.refusal = refusal{message: fault.Message, at: f.Clock.Now(), head: f.tip, remarks: len(f.seen.remarks)}
		f.Stage = event.PullInReview
		return nil
	}
	f.Stage = event.PullMerged
	return err
}
