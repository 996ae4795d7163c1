package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"pawl/internal/config"
	"pawl/internal/doctor"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/proc"
	"pawl/internal/project"
	"pawl/internal/prompt"
	"pawl/internal/step"
)

// site is one of a worker's checkouts, and the remote that it serves.
type site struct {
	*remote
	// own is the checkout's pawl.yaml, which decides what belongs to this machine.
	own        config.Config
	log        *slog.Logger
	checkSlots *step.CheckSlots
	lock       *flock.Flock
	records    ledger.Run
	supervisor *proc.Supervisor
	// complete holds commits that are known to be here with all that they reach.
	// That a commit exists does not show it: another slot may be fetching it.
	complete sync.Map

	mu         sync.Mutex
	performers map[[sha256.Size]byte]*sharedPerformer
}

// sharedPerformer performs the steps of one run, and counts those under way.
type sharedPerformer struct {
	*step.Performer
	steps int
}

func (w *worker) addSite(ctx context.Context, checkout *project.Project) error {
	own, err := checkout.Config()
	if err != nil {
		return err
	}
	s := &site{own: *own, log: w.log, checkSlots: w.checkSlots, performers: map[[sha256.Size]byte]*sharedPerformer{}}
	if s.remote, err = openRemote(ctx, checkout.Repo, own.Fleet.Remote); err != nil {
		return err
	} else if other, served := w.sites[s.name]; served {
		return fmt.Errorf("%s and %s have the same remote; give the worker one of them", other.repo.Root, s.repo.Root)
	}
	s.records.Dir = filepath.Join(checkout.Store.Dir, "workers", git.RefPart(w.Name))
	if err := s.records.Create(); err != nil {
		return err
	}
	s.lock = flock.New(filepath.Join(s.records.Dir, "lock"))
	if free, err := s.lock.TryLock(); err != nil {
		return err
	} else if !free {
		return fmt.Errorf("a worker named %s runs in %s already; give this one another --name", w.Name, s.repo.Root)
	}
	lockPath := filepath.Join(s.records.Dir, ledger.WorkerSupervisorLock)
	s.supervisor = proc.NewSupervisor(lockPath)
	w.sites[s.name] = s
	if err := errors.Join(proc.AwaitPredecessor(ctx, lockPath), s.repo.ClearLocks(w.refs("").Prefix())); err != nil {
		return err
	}
	s.own.Sandbox.Enabled = own.Sandbox.Enabled && !w.NoSandbox
	if !s.own.Sandbox.Enabled {
		w.log.Warn("the sandbox is off: agents and checks can write wherever you can")
		return nil
	}
	return doctor.ProbeSandbox(ctx, s.supervisor, own)
}

// refs names a step's refs in the worker's clone. They differ from the run's own,
// so one checkout can serve a worker and the coordinator.
func (w *worker) refs(id string) step.Refs {
	return step.Refs(filepath.Join("workers", git.RefPart(w.Name), id))
}

func (s *site) close() error {
	var errs []error
	for _, c := range s.performers {
		errs = append(errs, c.Close())
	}
	return errors.Join(append(errs, s.supervisor.Close(), s.lock.Close())...)
}

func (s *site) has(commit gitid.Commit) bool {
	_, known := s.complete.Load(commit)
	return known
}

func (s *site) learn(commits ...gitid.Commit) {
	for _, commit := range commits {
		s.complete.Store(commit, true)
	}
}

// lendPerformer lends the performer for these terms, until release is called.
func (s *site) lendPerformer(t *terms, run event.RunStarted) (_ *step.Performer, release func(), err error) {
	text, err := json.Marshal(t)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	digest := sha256.Sum256(text)
	c := s.performers[digest]
	if c == nil {
		s.closeIdle()
		if c, err = s.newPerformer(t, run); err != nil {
			return nil, nil, err
		}
		s.performers[digest] = c
	}
	c.steps++
	return c.Performer, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		c.steps--
	}, nil
}

// closeIdle frees the warm workspaces of earlier runs for a new one.
func (s *site) closeIdle() {
	for digest, c := range s.performers {
		if c.steps > 0 {
			continue
		}
		if err := c.Close(); err != nil {
			s.log.Warn("an agent did not end cleanly", "error", err)
		}
		delete(s.performers, digest)
		s.complete.Clear()
	}
}

// newPerformer follows the run's settings, except in what belongs to this machine.
func (s *site) newPerformer(t *terms, run event.RunStarted) (*sharedPerformer, error) {
	cfg := t.Settings
	cfg.Workspaces = s.own.Workspaces
	ownWritable := s.own.Sandbox.WritablePaths(s.own.SettingsDir(s.repo.Root))
	writable := slices.Concat(cfg.Sandbox.Writable, ownWritable)
	cfg.Sandbox = config.Sandbox{Enabled: s.own.Sandbox.Enabled, Writable: writable}
	prompts, err := prompt.New(t.Prompts)
	if err != nil {
		return nil, err
	}
	records := s.records
	records.Started = run
	performer, err := step.New(step.Options{
		Repo: s.repo, Config: &cfg, Prompts: prompts, Records: records, Supervisor: s.supervisor,
		CheckSlots: s.checkSlots, Notify: func(text string) { s.log.Info(text) },
	})
	if err != nil {
		return nil, err
	}
	// The workspaces of a worker that died are not used again until their edits are on refs.
	if _, err := performer.Pool.Salvage(context.Background()); err != nil {
		s.log.Warn("edits left in a workspace could not be saved", "error", err)
	}
	return &sharedPerformer{Performer: performer}, nil
}
