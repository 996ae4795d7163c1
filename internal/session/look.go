package session

import (
	"context"
	"errors"
	"io"
	"time"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/step"
	"pawl/internal/view"
)

// Look is a run as it stands, read without taking it.
type Look struct {
	*core.State
	Records ledger.Run
	Live    bool
}

// Look reads the run with this id, or the latest.
func (p *Project) Look(id event.RunID) (*Look, error) {
	run, err := p.Store.Find(id)
	if err != nil {
		return nil, err
	}
	live := p.Store.Live(run.Started.Branch)
	state, _, err := engine.Replay(run)
	if err == nil {
		err = p.includeUnits(state)
	}
	return &Look{State: state, Records: run, Live: live}, err
}

// Detail describes one of the run's tasks in full.
func (l *Look) Detail(t *core.Task) view.Detail {
	detail := view.DetailOf(l.State, t, l.Live, time.Now())
	if detail.Why != nil && t.Built != nil {
		detail.WorkRef = step.Refs(l.RunOf(t)).Work(t.ID)
	}
	return detail
}

// Status describes the run with this id, or the latest; before any run, the checkout's plan.
func (p *Project) Status(ctx context.Context, id event.RunID) (view.Status, error) {
	look, err := p.Look(id)
	if err == nil && (id != "" || !look.Records.Shelved) {
		status := view.Of(look.State, look.Live, time.Now())
		if !look.Live && !status.Merged && len(status.PullRequests) == 0 && !look.Draft() && !look.Run.InSeries() {
			fate := p.fateNow(ctx, look.State)
			status.Merged, status.Deleted = fate == merged, fate == deleted
		}
		return status, nil
	} else if err != nil && (id != "" || !errors.Is(err, ledger.ErrNoRun)) {
		return view.Status{}, err
	}
	found, err := p.Validate("", "")
	if err != nil {
		return view.Status{}, err
	} else if found.Plan == nil {
		return view.Status{}, found.Problems
	}
	return view.OfPlan(found.Plan.Plan), nil
}

// fateNow finds out what a person has done with a run's branch, whichever branch
// they are on. Where that cannot be told, the ledger's word stands.
func (p *Project) fateNow(ctx context.Context, state *core.State) fate {
	at, err := p.head(ctx)
	if err != nil {
		return ongoing
	}
	if start, err := p.startOf(ctx, &state.Run, at); err == nil && !start.IsZero() {
		at = head{state.Run.From, start}
	}
	cfg, err := p.OfRun(&state.Run).Config()
	if err != nil {
		return ongoing
	}
	found, err := p.fateOf(ctx, state, at, cfg)
	if err != nil {
		return ongoing
	}
	return found
}

// WriteDiff writes a task's change, with secrets hidden: its commit if it has
// landed, and otherwise its work so far.
func (p *Project) WriteDiff(ctx context.Context, w io.Writer, t *core.Task) error {
	change := t.Work
	if t.Commit != "" {
		var err error
		if change, err = p.changeOf(ctx, t.Commit); err != nil {
			return err
		}
	}
	if change.IsZero() {
		return Refuse("%s has no work in this run", t.ID)
	}
	secrets, err := p.secrets(ctx, change.Base)
	if err != nil {
		return err
	}
	hidden := secrets.Redactor.Writer(w)
	return errors.Join(p.Repo.WritePatch(ctx, hidden, change.Base.Tree, change.Head.Tree), hidden.Close())
}

func (p *Project) changeOf(ctx context.Context, commit gitid.Commit) (change event.Change, err error) {
	if change.Head, _, err = p.Repo.Resolve(ctx, string(commit)); err == nil {
		change.Base, _, err = p.Repo.Resolve(ctx, string(commit)+"^")
	}
	return change, err
}
