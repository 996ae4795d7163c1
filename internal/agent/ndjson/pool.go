package ndjson

import (
	"slices"
	"sync"

	"pawl/internal/agent"
)

// maxIdle bounds the processes that are kept between calls.
const maxIdle = 32

// pool holds the sessions that no call is using, least recently used first.
type pool struct {
	mu   sync.Mutex
	idle []*session
}

// take gives the live session for a call's role and workspace, or nil. It
// first ends those that have died or lost their workspace.
func (p *pool) take(call agent.Call) *session {
	endAll(p.remove((*session).stale))
	found := p.remove(func(s *session) bool { return s.role == call.Role && s.workspace.Name() == call.Dir })
	if len(found) == 1 && found[0].temp.Name() == call.Temp {
		return found[0]
	}
	endAll(found)
	return nil
}

// keep holds s for a later call, at the cost of the oldest if there are too many.
func (p *pool) keep(s *session) {
	p.mu.Lock()
	p.idle = append(p.idle, s)
	excess := max(0, len(p.idle)-maxIdle)
	evicted := slices.Clone(p.idle[:excess])
	p.idle = slices.Delete(p.idle, 0, excess)
	p.mu.Unlock()
	endAll(evicted)
}

func (p *pool) drain() { endAll(p.remove(func(*session) bool { return true })) }

func (p *pool) remove(wanted func(*session) bool) (removed []*session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(s *session) bool {
		if !wanted(s) {
			return false
		}
		removed = append(removed, s)
		return true
	})
	return removed
}

func endAll(sessions []*session) {
	var ending sync.WaitGroup
	for _, s := range sessions {
		ending.Go(s.dismiss)
	}
	ending.Wait()
}
