package core

import (
	"cmp"
	"slices"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// loadPlan replaces the task graph. The ledger outranks the plan's progress
// marks: a task stays finished while it has its id and the text that was built.
func (s *State) loadPlan(loaded *event.PlanLoaded) {
	relinked := s.relinks(loaded)
	tasks := make([]*Task, 0, len(loaded.Tasks))
	byID := make(map[plan.TaskID]*Task, len(loaded.Tasks))
	for i := range loaded.Tasks {
		t := s.carryOver(&loaded.Tasks[i])
		tasks, byID[t.ID] = append(tasks, t), t
	}
	for _, t := range s.Tasks {
		switch {
		case t.Added != nil:
			tasks, byID[t.ID] = append(tasks, t), t
		case byID[t.ID] != t:
			t.removed, s.removed[t.ID], relinked = true, t, true
			t.forget()
		}
	}
	s.Format, s.Tasks, s.byID, s.sets = loaded.Format, tasks, byID, loaded.Sets
	if relinked {
		s.regraph()
	} else if slices.ContainsFunc(s.atGate(), func(id plan.TaskID) bool { return byID[id] == nil || byID[id].Stage != event.StageGate }) {
		s.dropGate()
	}
	s.reindex()
}

// relinks reports whether a known task or set now waits for, or is proven by, something else.
func (s *State) relinks(loaded *event.PlanLoaded) bool {
	sets := make(map[plan.SetID]plan.Set, len(s.sets))
	for _, set := range s.sets {
		sets[set.ID] = set
	}
	for _, set := range loaded.Sets {
		if old, known := sets[set.ID]; known && !sameSet(old, set) {
			return true
		}
	}
	for i := range loaded.Tasks {
		p := &loaded.Tasks[i]
		if t, known := s.byID[p.ID]; known && !t.Complete() && (p.Done || !t.linkedAs(p) || !slices.Equal(t.Checks, p.Checks)) {
			return true
		}
	}
	return false
}

func (t *Task) linkedAs(p *event.PlannedTask) bool {
	return slices.Equal(t.DependsOn, p.DependsOn) && slices.Equal(t.After, p.After)
}

func (s *State) carryOver(planned *event.PlannedTask) *Task {
	t, known := s.byID[planned.ID]
	settled := known && (t.Over() || s.isLanding(t))
	// A mark that a person took back reopens a task that this run never built.
	reopened := known && t.Complete() && t.Commit == "" && !planned.Done
	if !known || reopened || settled && t.replacedBy(planned) {
		t, settled = successor(cmp.Or(t, s.removed[planned.ID])), false
	}
	// A replay goes on to the branch whatever the marks say.
	settled = settled || t.Replaying() && t.Stage == event.StageGate && !t.replacedBy(planned)
	wording := planned.Wording
	if settled && t.Wording != "" && !t.Work.IsZero() {
		wording = t.Wording // that of the text that was built
	}
	switch {
	case settled:
	case planned.Done:
		t.forget()
		t.Stage = event.StageLanded
		t.revision++
	case t.Stage != event.StagePending && t.editedInto(planned):
		t.forget()
		t.Position = event.Position{Stage: event.StagePending, Attempt: t.Attempt}
		t.outdated = !t.Work.IsZero()
	}
	t.PlannedTask = *planned
	t.Wording = wording
	return t
}

// HasText reports whether the task has this text. Where a ledger holds no wording, the title stands for it.
func (t *Task) HasText(title, wording string) bool {
	if t.Wording == "" || wording == "" {
		return t.Title == title
	}
	return t.Wording == wording
}

// replacedBy reports whether the plan now has another task under this one's id. One that the plan marks as done is the
// same for as long as its title is.
func (t *Task) replacedBy(planned *event.PlannedTask) bool {
	return !t.HasText(planned.Title, planned.Wording) && (!planned.Done || t.Title != planned.Title)
}

// successor gives a new task for an id, which old held before unless it is nil.
func successor(old *Task) *Task {
	t := &Task{}
	if t.Stage = event.StagePending; old != nil {
		t.turn, t.revision, t.Flight = old.turn+1, old.revision+1, old.Flight
	}
	return t
}

// editedInto reports whether the new text asks for different work. The rung
// that pawl itself wrote back into the plan does not.
func (t *Task) editedInto(planned *event.PlannedTask) bool {
	wroteBack := planned.Start.Model == t.Rung.Model && planned.Start.Thinking == t.Rung.Thinking
	gainedDep := slices.ContainsFunc(planned.DependsOn, func(id plan.TaskID) bool { return !slices.Contains(t.DependsOn, id) })
	return t.Digest != planned.Digest || gainedDep || t.Start != planned.Start && !wroteBack
}

// Describes reports whether loading the plan again would change nothing.
func (s *State) Describes(loaded *event.PlanLoaded) bool {
	listed := slices.IndexFunc(s.Tasks, func(t *Task) bool { return t.Added != nil })
	if listed < 0 {
		listed = len(s.Tasks)
	}
	if listed != len(loaded.Tasks) || !slices.EqualFunc(s.sets, loaded.Sets, sameSet) {
		return false
	}
	for i := range loaded.Tasks {
		if !s.Tasks[i].describedBy(&loaded.Tasks[i]) {
			return false
		}
	}
	return true
}

func (t *Task) describedBy(p *event.PlannedTask) bool {
	if t.ID != p.ID || t.Title != p.Title || !slices.Equal(t.Checks, p.Checks) {
		return false
	}
	if t.Commit != "" {
		return !t.replacedBy(p)
	}
	return t.Done == p.Done && t.Digest == p.Digest && t.Start == p.Start && t.Group == p.Group &&
		t.linkedAs(p) && slices.Equal(t.Files, p.Files)
}

func sameSet(a, b plan.Set) bool {
	return a.ID == b.ID && slices.Equal(a.Tasks, b.Tasks) && slices.Equal(a.After, b.After)
}
