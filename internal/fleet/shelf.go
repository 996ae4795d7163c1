package fleet

import (
	"slices"
	"sync"

	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// deleteBatch is how many spent refs gather before a push takes their deletion along.
const deleteBatch = 16

// shelf knows which of the remote's refs are still needed: the latest of each
// task. It keeps their number in step with the tasks under way, and spares a
// push for a step whose commits are there already. A ref is spent only by the
// task's next step, so by then the result that it brought is in the ledger.
type shelf struct {
	mu     sync.Mutex
	latest map[plan.TaskID]holding
	spent  []gitid.Ref
}

// holding is a ref, and commits that it is known to reach.
type holding struct {
	ref     gitid.Ref
	commits []gitid.Commit
}

// find gives a ref that reaches all that the parcel needs, or "".
func (s *shelf) find(task plan.TaskID, p *parcel) gitid.Ref {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held := s.latest[task]; p.within(func(c gitid.Commit) bool { return slices.Contains(held.commits, c) }) {
		return held.ref
	}
	return ""
}

// put makes a ref the task's latest, or with the zero holding leaves it none.
func (s *shelf) put(task plan.TaskID, held holding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.latest[task].ref; old != "" && old != held.ref {
		s.spent = append(s.spent, old)
	}
	if s.latest[task] = held; held.ref == "" {
		delete(s.latest, task)
	}
}

// leave forgets a task's ref without spending it: a worker may yet fetch it.
func (s *shelf) leave(task plan.TaskID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.latest, task)
}

// takeSpent gives the spent refs, once there are enough of them.
func (s *shelf) takeSpent() (spent []gitid.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spent) >= deleteBatch {
		spent, s.spent = s.spent, nil
	}
	return spent
}

// all gives every ref, for when no step is under way.
func (s *shelf) all() []gitid.Ref {
	s.mu.Lock()
	defer s.mu.Unlock()
	refs := slices.Clone(s.spent)
	for _, held := range s.latest {
		refs = append(refs, held.ref)
	}
	return refs
}
