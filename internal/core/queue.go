package core

import (
	"container/heap"

	"pawl/internal/event"
)

// lane is a kind of step that tasks queue for.
type lane int

const (
	laneNone lane = iota
	laneMove
	laneCheck
	// laneRework is for builds of started tasks and laneBuild for first ones.
	laneRework
	laneBuild
	laneReview
	laneGate
	laneCount
)

// lookAhead bounds how many held-up tasks are passed over in one lane, which
// keeps Next cheap when thousands wait for the same thing.
const lookAhead = 128

type entry struct {
	task   *Task
	height int32
}

// queue holds tasks longest remaining path first, and then in plan order. An
// entry that no longer belongs is dropped when it comes to the top.
type queue []entry

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	if q[i].height != q[j].height {
		return q[i].height > q[j].height
	}
	return q[i].task.node < q[j].task.node
}
func (q *queue) Push(item any) { *q = append(*q, item.(entry)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// wants gives the lane that a task belongs in now.
func (s *State) wants(t *Task) lane {
	node := &s.index.nodes[t.node]
	if t.Flight != nil || !node.selected || node.unusable > 0 || t.Alone && node.notOver > 0 {
		return laneNone
	}
	wanted := s.laneOfStage(t)
	switch {
	case wanted == laneNone:
		return laneNone
	case t.unfinished != nil && t.unfinished.Kind == event.StepMove, t.unfinished == nil && s.stale(t):
		return laneMove
	case wanted == laneGate && node.notOver > 0, wanted != laneGate && wanted != laneCheck && s.OverBudget(t):
		return laneNone
	}
	return wanted
}

func (s *State) laneOfStage(t *Task) lane {
	switch s.stageOf(t) {
	case event.StagePending:
		if t.Stop {
			return laneNone
		}
		if t.Work.IsZero() {
			return laneBuild
		}
		return laneRework
	case event.StageBuild:
		return laneRework
	case event.StageCheck:
		return laneCheck
	case event.StageReview, event.StageUpkeep:
		return laneReview
	case event.StageGate:
		return laneGate
	}
	return laneNone
}

// stageOf is the task's stage, passing over any role that has since been turned off.
func (s *State) stageOf(t *Task) event.Stage {
	if t.Stage == event.StageReview || t.Stage == event.StageUpkeep {
		return s.afterCheck(t, t.Position)
	}
	return t.Stage
}

func (s *State) enqueue(t *Task) {
	node := &s.index.nodes[t.node]
	if wanted := s.wants(t); wanted != laneNone && !node.queued[wanted] {
		node.queued[wanted] = true
		heap.Push(&s.index.queues[wanted], entry{t, node.height})
	}
}

// each offers the lane's tasks in order until take says that it has enough.
// The lane keeps them all.
func (s *State) each(l lane, take func(*Task) (enough bool)) {
	q := &s.index.queues[l]
	var passed []entry
	for len(*q) > 0 && len(passed) < lookAhead {
		top := (*q)[0]
		if s.wants(top.task) != l {
			s.index.nodes[top.task.node].queued[l] = false
			heap.Pop(q)
			continue
		}
		if take(top.task) {
			break
		}
		passed = append(passed, heap.Pop(q).(entry))
	}
	for _, e := range passed {
		heap.Push(q, e)
	}
}

// waiting reports whether any task is in the lane.
func (s *State) waiting(l lane) (found bool) {
	s.each(l, func(*Task) bool {
		found = true
		return true
	})
	return found
}
