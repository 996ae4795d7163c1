package fleet

import (
	"slices"
	"sync"

	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// deleteBatch is how many spent refs gather before a push takes their deletion along.
const deleteBatch = 16

// remoteRefs tracks which of the run's refs on the remote are still needed: the
// latest of each task. That keeps their number in step with the tasks under way,
// and saves a push when a step's commits are there already. A ref is spent, and so
// can be deleted, only at the task's next step, when its result is in the ledger.
type remoteRefs struct {
	mu     sync.Mutex
	latest map[plan.TaskID]remoteRef
	spent  []gitid.Ref
}

// remoteRef is a ref, and commits that it is known to reach.
type remoteRef struct {
	ref     gitid.Ref
	commits []gitid.Commit
}

// find gives a ref that reaches all that the payload needs, or "".
func (s *remoteRefs) find(task plan.TaskID, p *payload) gitid.Ref {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.latest[task]
	if p.within(func(c gitid.Commit) bool { return slices.Contains(held.commits, c) }) {
		return held.ref
	}
	return ""
}

// put makes a ref the task's latest, or with the zero remoteRef leaves it none.
func (s *remoteRefs) put(task plan.TaskID, held remoteRef) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.latest[task].ref; old != "" && old != held.ref {
		s.spent = append(s.spent, old)
	}
	s.latest[task] = held
	if held.ref == "" {
		delete(s.latest, task)
	}
}

// leave forgets a task's ref without spending it: a worker may yet fetch it.
func (s *remoteRefs) leave(task plan.TaskID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.latest, task)
}

// takeSpent gives the spent refs, once there are enough of them.
func (s *remoteRefs) takeSpent() (spent []gitid.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spent) >= deleteBatch {
		spent, s.spent = s.spent, nil
	}
	return spent
}

// all gives every ref, for when no step is under way.
func (s *remoteRefs) all() []gitid.Ref {
	s.mu.Lock()
	defer s.mu.Unlock()
	refs := slices.Clone(s.spent)
	for _, held := range s.latest {
		refs = append(refs, held.ref)
	}
	return refs
}
