package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"pawl/internal/core"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/loader"
	"pawl/internal/proc"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/safe"
	"pawl/internal/step"
)

// NothingToDoError is returned for a plan that is complete and has no run going.
type NothingToDoError struct{ Plan *loader.Loaded }

func (e *NothingToDoError) Error() string {
	return fmt.Sprintf("every task of %s is complete", e.Plan.Path)
}

// opening is what Open has found out so far.
type opening struct {
	Request
	// path is the plan's, from the repository's root.
	path string
	// atHead is the plan in the user's current commit, if it had to be read.
	atHead *loader.Loaded
	dirty  func() ([]string, error)
	// aimed, if set, gives the path of a plan that need not exist yet.
	aimed func(context.Context) (string, error)
}

// Open takes a run: the one that the request continues, or a new one. When it
// returns, all is proven that can be without spending anything.
func Open(ctx context.Context, p *project.Project, request Request, listeners Listeners) (*Session, error) {
	s := &Session{Project: p, listeners: listeners, fleet: request.Fleet, opened: time.Now()}
	if err := s.open(ctx, &opening{Request: request}); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// survey reads the settings and the checkout, and settles the plan and the branch.
func (s *Session) survey(ctx context.Context, o *opening) (err error) {
	o.dirty = func() ([]string, error) { return nil, nil }
	if o.unit.name == "" {
		o.dirty = inBackground(func() ([]string, error) { return s.Repo.Dirty(ctx) })
	}
	s.closers = append(s.closers, func() error { _, _ = o.dirty(); return nil })
	if err := s.chooseProject(o); err != nil {
		return err
	}
	if s.Settings, err = s.Config(); err != nil {
		found, _ := loader.Validate(s.Project, o.Plan, o.Tag)
		return found.Problems
	}
	if o.unit.name != "" {
		// A unit's run has nothing to do with the checkout.
		s.at, o.path = o.unit.at, o.unit.plan
		return nil
	}
	if s.at, err = s.Head(ctx); err != nil {
		return err
	}
	return s.aim(ctx, o)
}

// chooseProject takes the project of the run or the plan that the request names.
func (s *Session) chooseProject(o *opening) error {
	switch {
	case o.unit.name != "": // its series has chosen
	case o.Resume:
		run, err := runs.Find(s.Project, o.Run)
		if err != nil {
			return err
		}
		s.Project, o.Run = s.OfRun(&run.Started), run.Started.Run
	default:
		s.Project = s.OfPlan(o.Plan)
	}
	return nil
}

// previousRun gives the run that the request could continue, or nil.
func (s *Session) previousRun(o *opening) (*ledger.Run, error) {
	return runs.Newest(s.Project, func(r *event.RunStarted) bool { return r.Branch == o.Branch && (!o.Resume || r.Run == o.Run) })
}

func (s *Session) open(ctx context.Context, o *opening) (err error) {
	if err := s.survey(ctx, o); err != nil {
		return err
	}
	if err := s.hold(ctx, o.Branch); err != nil {
		return err
	}
	previous, err := s.previousRun(o)
	if err != nil {
		return err
	}
	if previous == nil {
		return s.begin(ctx, o, nil)
	}
	journal, err := engine.OpenJournal(*previous)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, journal.Close)
	switch fate, err := runs.FateOf(ctx, s.Project, journal.State, s.at, s.Settings); {
	case err != nil:
		return err
	case fate == runs.Ongoing && s.awaitsPerson(o, journal.State):
		return cmp.Or(s.mayContinue(ctx, o, &journal.State.Run), error(&PlanningError{Run: journal.State.Run.Run}))
	case journal.State.Draft() && o.Resume:
		return loader.ErrNoPlan
	case journal.State.Draft():
		return s.begin(ctx, o, nil)
	case fate == runs.Ongoing:
		return s.goOn(ctx, o, journal)
	case o.Resume && fate == runs.Deleted:
		return project.Refuse("the branch %s of run %s was deleted; `pawl run` starts afresh", o.Branch, o.Run)
	case o.Resume:
		return &MergedError{Branch: o.Branch}
	case fate == runs.Deleted:
		return s.begin(ctx, o, nil)
	}
	return s.begin(ctx, o, journal.State)
}

// awaitsPerson reports whether the run's planning must be finished before it is opened.
func (s *Session) awaitsPerson(o *opening, state *core.State) bool {
	if !state.Planning.Open() || o.LeavePlanning {
		return false
	}
	return state.Draft() || !o.ExtrasOnly && !s.Store.Live(planningLock(o.Branch))
}

// MergedError is returned for resuming a run that has been merged.
type MergedError struct{ Branch gitid.Branch }

func (e *MergedError) Error() string {
	return fmt.Sprintf("%s has been merged; `pawl run` starts afresh on whatever is left", e.Branch)
}

// aim settles the plan and the branch.
func (s *Session) aim(ctx context.Context, o *opening) (err error) {
	if o.Resume {
		run, err := runs.Find(s.Project, o.Run)
		o.Run, o.Branch, o.path, o.Tag = run.Started.Run, run.Started.Branch, run.Started.Plan, run.Started.Tag
		return err
	}
	if o.Branch != "" && !git.ValidBranch(string(o.Branch)) {
		return project.Refuse("--branch: %q is not a name that git allows", o.Branch)
	}
	if o.aimed != nil {
		o.path, err = o.aimed(ctx)
	} else {
		o.path, err = loader.Choose(s.Project, o.Plan, s.Settings)
	}
	if err != nil {
		return err
	}
	o.Tag = loader.ChooseTag(s.Project, o.path, o.Tag)
	known, err := runs.BranchFor(ctx, s.Project, o.path, o.Tag, s.at)
	if err == nil && known == "" && o.aimed == nil {
		// One plan has several names, such as its folder and its file.
		if err = s.readAtHead(ctx, o); err == nil {
			known, err = runs.BranchFor(ctx, s.Project, o.path, o.Tag, s.at)
		}
	}
	o.Branch = cmp.Or(o.Branch, known, gitid.Branch(loader.DefaultBranch(o.path, o.Tag)))
	return err
}

// readAtHead reads the plan from the user's current commit.
func (s *Session) readAtHead(ctx context.Context, o *opening) error {
	if o.atHead != nil {
		return nil
	}
	loaded, loadErr := loader.Load(s.Repo.FS(ctx, s.at.Rev.Tree), o.path, o.Tag, s.Settings)
	if err := s.checkCommitted(o, loaded); err != nil {
		return err
	} else if loadErr != nil {
		return s.explainMissing(ctx, o.path, loadErr)
	}
	o.atHead, o.path = loaded.Narrowed(o.unit.name), loaded.Path
	return nil
}

// take takes a lock, and waits until nothing of its last holder is left.
func (s *Session) take(ctx context.Context, name gitid.Branch) (err error) {
	if s.lock, err = s.Store.Lock(name); err != nil {
		return err
	}
	s.closers = append(s.closers, s.lock.Release)
	engine.RemoveSocket(s.lock.Previous.Socket)
	if err := errors.Join(proc.AwaitPredecessor(ctx, s.lock.SupervisorLock()), awaitDead(ctx, s.Project)); err != nil {
		return err
	}
	s.supervisor = proc.NewSupervisor(s.lock.SupervisorLock())
	s.closers = append(s.closers, s.supervisor.Close)
	return nil
}

// hold takes the right to move the branch.
func (s *Session) hold(ctx context.Context, branch gitid.Branch) error {
	if err := s.take(ctx, branch); err != nil {
		return err
	}
	if fault := step.CheckedOut(s.Repo, branch); fault != nil {
		return fault
	}
	for outer := path.Dir(string(branch)); outer != "."; outer = path.Dir(outer) {
		if s.HasBranch(gitid.Branch(outer)) {
			return project.Refuse("git cannot have both %s and your branch %s; rename that, or choose another with --branch", branch, outer)
		}
	}
	return s.Repo.ClearLocks(branch.Ref())
}

// equip makes the performer for a run, with the flags in force.
func (s *Session) equip(run ledger.Run, flags event.Flags) (err error) {
	if s.Settings, err = project.WithFlags(s.Settings, flags); err != nil {
		return err
	}
	prompts, problems := s.Prompts(s.Settings)
	if problems != nil {
		return problems
	}
	s.Performer, err = step.New(step.Options{
		Repo: s.Repo, Config: s.Settings, Prompts: prompts, Records: run, Supervisor: s.supervisor,
		CheckSlots: s.CheckSlots(), Notify: s.notice, Activity: s.listeners.Activity,
	})
	if err == nil {
		s.closers = append(s.closers, s.Performer.Close)
	}
	return err
}

// launch makes the engine, and stores the facts and then the opening.
func (s *Session) launch(
	ctx context.Context, o *opening, loaded *loader.Loaded, opened *event.RunOpened, facts ...event.Fact,
) error {
	s.journal.Observers = s.listeners.Observers
	executor, err := s.executor(ctx)
	if err != nil {
		return err
	}
	if o.unit.share != nil {
		executor = o.unit.share.Limit(executor)
	}
	loop := engine.New(s.journal, loaded.Plan, executor, s)
	if remote := o.Remote; remote != nil {
		opened.Policy.Pulls = &remote.policy
		loop.Clock = remote.Clock
		s.Performer.Pulls = remote.pullsOf(loop)
	}
	if err := s.journal.Commit(append(facts, opened)...); err != nil {
		return err
	}
	s.Engine = loop
	s.announce(o, loaded)
	return nil
}

// inBackground starts work at once, and gives a function that waits for its result.
func inBackground[T any](work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
	go func() { _, _ = result() }()
	return result
}

// checkCommitted refuses a plan with uncommitted changes. loaded may be nil.
func (s *Session) checkCommitted(o *opening, loaded *loader.Loaded) error {
	dirty, err := o.dirty()
	if err != nil {
		return err
	}
	files := []string{o.path, o.path + "/"}
	if loaded != nil {
		files = loaded.Files
	}
	ofPlan := slices.DeleteFunc(slices.Clone(dirty), func(name string) bool { return s.IsSettings(name) || !step.InPlan(files, name) })
	switch {
	case len(ofPlan) == 0:
		return nil
	case len(ofPlan) > 3 && !slices.ContainsFunc(ofPlan, func(name string) bool { return !strings.HasPrefix(name, o.path+"/") }):
		return &loader.UncommittedError{Files: ofPlan, Paths: []string{o.path}}
	}
	return &loader.UncommittedError{Files: ofPlan, Paths: ofPlan}
}

// explainMissing names the cause when a plan is in the checkout and yet in no commit.
func (s *Session) explainMissing(ctx context.Context, path string, loadErr error) error {
	_, inCommit := fs.Stat(s.Repo.FS(ctx, s.at.Rev.Tree), path)
	if _, inCheckout := fs.Stat(s.Checkout(), path); inCommit != nil && inCheckout == nil && !s.IsSettings(path) {
		return project.Refuse("%s is not in the current commit: it is empty, a link, or ignored by git (`git add -f %s` overrides that)", path, safe.Word(path))
	}
	return loadErr
}
