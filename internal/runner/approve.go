package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"pawl/internal/core"
	"pawl/internal/core/dialog"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/source"
	"pawl/internal/source/units"
	"pawl/internal/steer"
	"pawl/internal/view"
)

// record stores a fact through whichever process holds the run.
func (pl *Planning) record(ctx context.Context, fact steer.Planned) (err error) {
	if pl.Live, err = steer.Send(ctx, pl.session.Project, pl.run, steer.Command{Planned: &fact}); err != nil {
		return err
	}
	return pl.refresh()
}

// refresh reads the ledger again, and lays this process's settings over it.
func (pl *Planning) refresh() error {
	state, _, err := engine.Replay(pl.run)
	if err != nil {
		return err
	}
	state.AssumePolicy(pl.policy)
	pl.State = state
	return nil
}

// draft is the plan as it would be committed.
type draft struct {
	tree  gitid.Tree
	plan  *loader.Loaded
	title string
	// trail is nil for a widening.
	trail *event.Trail
}

func (pl *Planning) draft(ctx context.Context, in *dialog.State) (d draft, err error) {
	s, folder := pl.session, pl.State.Run.Plan
	var files map[string][]byte
	if in.Widen {
		deps, _ := dialog.Dependencies(pl.ground.Plan, in.Offer)
		name, content := source.Widen(pl.ground.Plan, deps)
		files, d.title = map[string][]byte{name: content}, "Record the true dependencies of "+folder
	} else {
		unit := in.Unit(&pl.ground)
		name := units.NewName(folder, in.Subject(), s.Repo.FS(ctx, in.At.Tree), s.Checkout())
		files, d.title = units.Write(folder, name, unit.After, unit.Tasks), "Plan "+name
		d.trail = in.Trail(name, path.Join(folder, name))
	}
	if d.tree, err = s.Repo.WriteFiles(ctx, in.At.Tree, files); err == nil {
		d.plan, err = pl.load(ctx, d.tree)
	}
	return d, err
}

// Offer describes what an approval would commit.
func (pl *Planning) Offer(ctx context.Context) (view.Offer, error) {
	in := pl.State.Planning
	offer := view.Offer{Document: in.Document(), Notes: in.Offer.Notes, Proposed: len(in.Offer.Tasks), Cost: view.UsageCost(in.Usage)}
	if !in.Widen {
		unit := in.Unit(&pl.ground)
		offer.Forecast, offer.After = view.ForecastOf(unit.Tasks, nil, pl.policy), unit.After
		offer.EveryTask, offer.Final = pl.policy.TaskChecks, pl.policy.FinalChecks
		return offer, nil
	}
	d, err := pl.draft(ctx, in)
	if err == nil {
		offer.Before = new(view.ForecastOf(pl.ground.Plan.Tasks, pl.ground.Plan.Sets, pl.policy))
		offer.Forecast = view.ForecastOf(d.plan.Tasks, d.plan.Sets, pl.policy)
	}
	return offer, err
}

// Decide records a person's decision. An approval carries the task that commits the plan.
func (pl *Planning) Decide(ctx context.Context, decision *event.Decision) error {
	s := pl.session
	decision.Text = s.Performer.Redactor.String(decision.Text)
	switch decision.Choice {
	case event.ChooseMore:
		if _, held := pl.State.PlannerBudget(); held != nil {
			return &StalledError{*held}
		}
	case event.ChooseApprove:
		if err := pl.attachPlan(ctx, decision); err != nil {
			return err
		}
	}
	if err := pl.record(ctx, steer.Planned{Decided: decision}); err != nil || decision.Choice != event.ChooseCancel || !pl.State.Draft() {
		return err
	}
	return pl.run.Shelve()
}

func (pl *Planning) attachPlan(ctx context.Context, approval *event.Decision) error {
	s, in := pl.session, pl.State.Planning
	defer s.Repo.HoldOffGC(ctx)()
	d, err := pl.draft(ctx, in)
	if err != nil {
		return err
	}
	head, err := s.Repo.Commit(d.tree, d.title, in.At.Commit)
	if err != nil {
		return err
	}
	approval.Trail, approval.Added = d.trail, &event.TaskAdded{
		Transition: event.Transition{Task: in.ID, To: event.Position{Stage: event.StageGate, Approved: true}},
		Origin:     event.FromPlanning, Title: d.title, Work: event.Change{Base: in.At, Head: head},
	}
	if branch := pl.State.Run.Branch; !s.HasBranch(branch) {
		err = s.Repo.SwapRef(ctx, branch.Ref(), "", pl.State.Tip.Commit)
	}
	return errors.Join(err, s.Keep(ctx, pl.State, head.Commit))
}

// CommitPlan takes an approved plan through the gate, and builds none of it.
// It has landed unless the summary says what holds it.
func CommitPlan(ctx context.Context, p *project.Project, run event.RunID, flags event.Flags, listeners Listeners) (_ view.Summary, landed bool, err error) {
	s, err := Open(ctx, p, Request{Resume: true, Run: run, Flags: flags, ExtrasOnly: true}, listeners)
	if err != nil {
		return view.Summary{}, false, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	outcome, err := s.Drive(ctx)
	return view.SummaryOf(s.State, outcome), len(s.State.Arriving(event.FromPlanning)) == 0, err
}

// Obey implements engine.Host. An approved plan joins the one that is running.
func (s *Session) Obey(ctx context.Context, order steer.Command) (*plan.Plan, error) {
	if order.Planned == nil || order.Planned.Decided == nil || order.Planned.Decided.Added == nil {
		return nil, steer.Record(ctx, s.Project, s.journal, order)
	}
	state := s.State
	arriving := slices.Concat(state.Arriving(event.FromMerge), state.Arriving(event.FromPlanning), []*core.Task{{Added: order.Planned.Decided.Added}})
	tree, err := s.WithWork(ctx, state.Tip.Tree, arriving)
	if err != nil {
		return nil, err
	}
	loaded, err := loader.Load(s.Repo.FS(ctx, tree), state.Run.Plan, state.Run.Tag, s.Settings)
	if err != nil {
		return nil, fmt.Errorf("the plan does not fit the live run; `pawl stop`, then `pawl resume` asks again:\n%w", err)
	}
	if err := steer.Record(ctx, s.Project, s.journal, order); err != nil {
		return nil, err
	}
	s.journal.Record(loaded.Fact(s.Settings))
	return loaded.Plan, nil
}
