package runner

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"sync"

	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/loader"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/source"
)

// NewPlanPath gives the path of a plan that need not exist yet.
type NewPlanPath func(context.Context) (string, error)

// Locate reads the settings and the checkout, and finds the plan and the branch that the request means. Without
// newPlan, the plan must exist.
func (o *Opening) Locate(ctx context.Context, newPlan NewPlanPath) (err error) {
	if unit := &o.Request.unit; unit.name != "" {
		// Its series has chosen everything, and the checkout plays no part.
		o.At, o.PlanPath = unit.at, unit.plan
		o.uncommitted = func() ([]string, error) { return nil, nil }
		return o.readSettings()
	}
	o.listUncommitted(ctx)
	if o.Request.Resume {
		err = o.takeRunToResume()
	} else {
		o.Project = o.OfPlan(o.Request.Plan)
	}
	if err != nil {
		return err
	}
	if err := o.readSettings(); err != nil {
		return err
	}
	if o.At, err = o.Head(ctx); err != nil || o.Request.Resume {
		return err
	}
	return o.choosePlanAndBranch(ctx, newPlan)
}

// listUncommitted starts to list the changed files in the background, since that is slow in a large checkout.
func (o *Opening) listUncommitted(ctx context.Context) {
	repo := o.Repo
	o.uncommitted = sync.OnceValues(func() ([]string, error) { return repo.Dirty(ctx) })
	wait := func() error {
		_, _ = o.uncommitted() // whoever needs the list gets its error
		return nil
	}
	go func() { _ = wait() }()
	o.closers = append(o.closers, wait)
}

func (o *Opening) takeRunToResume() error {
	run, err := runs.Find(o.Project, o.Request.Run)
	if err != nil {
		return err
	}
	started := &run.Started
	o.Project, o.PlanPath = o.OfRun(started), started.Plan
	o.Request.Run, o.Request.Branch, o.Request.Tag = started.Run, started.Branch, started.Tag
	return nil
}

// readSettings reports the plan's problems together with those of broken settings.
func (o *Opening) readSettings() (err error) {
	if o.Settings, err = o.Config(); err != nil {
		found, _ := loader.Validate(o.Project, o.Request.Plan, o.Request.Tag) // with broken settings it has no error
		return found.Problems
	}
	return nil
}

func (o *Opening) choosePlanAndBranch(ctx context.Context, newPlan NewPlanPath) (err error) {
	request := &o.Request
	if request.Branch != "" && !git.ValidBranch(string(request.Branch)) {
		return project.Refuse("--branch: %q is not a name that git allows", request.Branch)
	}
	switch {
	case newPlan != nil:
		o.PlanPath, err = newPlan(ctx)
	case request.Copy != nil:
		o.PlanPath = request.Copy.Path
	default:
		o.PlanPath, err = loader.Choose(o.Project, request.Plan, o.Settings)
	}
	if err != nil {
		return err
	}
	request.Tag = loader.ChooseTag(o.Project, o.PlanPath, request.Tag)
	if newPlan == nil {
		if err := o.takeCopy(ctx); err != nil {
			return err
		}
	}
	known, err := runs.BranchFor(ctx, o.Project, o.PlanPath, request.Tag, o.At)
	if err == nil && known == "" && newPlan == nil {
		// A plan has several names, such as its folder and its file. Reading it gives the one that runs record.
		if err := o.readAtHead(ctx); err != nil {
			return err
		}
		known, err = runs.BranchFor(ctx, o.Project, o.PlanPath, request.Tag, o.At)
	}
	request.Branch = cmp.Or(request.Branch, known, gitid.Branch(loader.DefaultBranch(o.PlanPath, request.Tag)))
	return err
}

// readAtHead reads the plan from the user's commit or from its copy, once.
func (o *Opening) readAtHead(ctx context.Context) error {
	if o.atHead != nil {
		return nil
	}
	opts := source.Options{Tag: o.Request.Tag, Inline: o.Settings.Tasks, Copy: o.Request.Copy}
	loaded, loadErr := loader.LoadWith(o.Repo.FS(ctx, o.At.Rev.Tree), o.PlanPath, opts, o.Settings)
	if err := o.CheckCommitted(loaded); err != nil {
		return err
	}
	if loadErr != nil {
		return o.explainUnread(ctx, loadErr)
	}
	o.atHead, o.PlanPath = loaded.Narrowed(o.Request.unit.name), loaded.Path
	return nil
}

// CheckCommitted refuses a plan with uncommitted changes. loaded is nil if the plan could not be read.
func (o *Opening) CheckCommitted(loaded *loader.Loaded) error {
	changed, err := o.uncommitted()
	if err != nil {
		return err
	}
	return loader.CheckCommitted(o.PlanPath, loaded, slices.DeleteFunc(slices.Clone(changed), o.IsSettings))
}

// explainUnread names the cause when a plan is a document without tasks, or is in the checkout and yet in no commit.
func (o *Opening) explainUnread(ctx context.Context, loadErr error) error {
	if o.Request.Copy != nil {
		return loadErr
	}
	_, commitErr := fs.Stat(o.Repo.FS(ctx, o.At.Rev.Tree), o.PlanPath)
	_, checkoutErr := fs.Stat(o.Checkout(), o.PlanPath)
	if commitErr == nil || checkoutErr != nil || o.IsSettings(o.PlanPath) {
		return loader.AsProse(o.Project, o.PlanPath, loadErr)
	}
	return project.Refuse("%s is not in the current commit: it is empty, or a link", o.PlanPath)
}

// PreviousRun gives the run that the request could continue, or nil.
func (o *Opening) PreviousRun() (*ledger.Run, error) {
	request := &o.Request
	return runs.Newest(o.Project, func(run *event.RunStarted) bool {
		return run.Branch == request.Branch && (!request.Resume || run.Run == request.Run)
	})
}

// MayContinue refuses a request that means another run than the one on its branch.
func (o *Opening) MayContinue(ctx context.Context, run *event.RunStarted) error {
	request := &o.Request
	switch {
	case request.Resume, run.InSeries() && run.Series == request.unit.series:
		return nil
	case run.SoleIssue() != "" && run.SoleIssue() == request.unit.name && run.From == o.At.Branch:
		// An issue has one run, whichever selection began it.
		return nil
	case request.unit.name != "" || run.From != o.At.Branch:
	case runs.IsRunOf(ctx, o.Project, run, o.PlanPath, request.Tag, o.At):
		return nil
	}
	return project.Refuse("%s holds the run of %s from %s, which is not merged yet; "+
		"go on with it by `pawl resume --run %s`, or give this run another branch with --branch",
		run.Branch, run.Plan, cmp.Or(string(run.From), "a detached HEAD"), run.Run)
}
