package core

import (
	"fmt"
	"slices"
	"time"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// Task is one task and all that is known about it.
type Task struct {
	event.PlannedTask
	event.Position
	track
	// Added is set for a task that the plan does not list.
	Added *event.TaskAdded
	// Why is the reason for the last move that had one.
	Why *event.Reason

	Work event.Change
	// Commit is what the task landed as.
	Commit gitid.Commit
	// Built, Checked and Reviewed are the latest results of those steps.
	Built     *Build
	Checked   CheckOutput
	Reviewed  event.Reply
	Conflicts []string
	SpecEdit  event.SpecEdit
	// Notes are what people have told the builder.
	Notes []string
	// History lists the setbacks so far, and Spans the finished steps.
	History []Setback
	Spans   []Span
	Usage   event.Usage
	// Attempts holds the start of each attempt.
	Attempts []time.Time
	Finished time.Time
	Flaky    []string

	node     plan.Node
	revision int
	// stack is what lies between the branch and Work.Base.
	stack []event.Layer
	// firstBase and base count the tasks that had landed when the first base
	// and the current one were made; firstStack is the rest of the first base.
	firstBase, base int
	firstStack      []event.Layer
	// movingOnto is what base becomes when the move under way is done.
	movingOnto int
	// outdated is set when the task or the graph was edited after its base was made.
	outdated bool
	// passed are the checks that Work.Head has passed.
	passed    []string
	subject   string
	objection objection
	proposals []event.Change
	// replayed is set when the latest rebase sent the task to the gate again.
	replayed bool
	// removed is set when the plan no longer lists the task.
	removed bool
}

// objection is a request for changes, open until the role that made it is satisfied.
type objection struct {
	by       event.StepKind
	summary  string
	findings []event.Finding
	work     event.Change
}

// hear takes in the answer of the reviewer or the spec maintainer.
func (t *Task) hear(from event.StepKind, reply event.Reply) {
	switch {
	case reply.Verdict == event.ChangesRequested:
		t.objection = objection{from, reply.Summary, reply.Findings, t.Work}
	case reply.Verdict != event.NoVerdict && from == t.objection.by:
		t.objection = objection{}
	}
}

// Setback is one time that a task went back, failed or had to wait.
type Setback struct {
	Time time.Time
	// Attempt and Rung are those that met the setback; To is where it led.
	Attempt int
	Rung    plan.Rung
	To      event.Position
	Why     event.Reason
}

// Span is a step that has ended.
type Span struct {
	Key        event.Key
	Kind       event.StepKind
	Call       *event.Call
	Start, End time.Time
	Usage      event.Usage
	Worker     string
	Slot       int
	Fault      *event.Fault
}

// Origin says where the task came from.
func (t *Task) Origin() event.Origin {
	if t.Added == nil {
		return event.FromPlan
	}
	return t.Added.Origin
}

// Complete reports whether the task's work is on the branch, by this run or before it.
func (t *Task) Complete() bool { return t.Stage == event.StageLanded }

// Over reports whether the task needs nothing more and releases its dependents.
func (t *Task) Over() bool { return t.Complete() || t.Stage == event.StageSkipped }

func (t *Task) skipped() bool { return t.Stage == event.StageSkipped }

// offered reports whether the task's work has passed its checks and is on its way to land.
func (t *Task) offered() bool {
	return t.Stage == event.StageReview || t.Stage == event.StageUpkeep || t.Stage == event.StageGate
}

// Kind says how the task is treated.
func (t *Task) Kind() event.TaskKind { return t.Origin().Kind() }

// writesCode is false for a stop, and for the kinds of task that touch only the plan or the spec.
func (t *Task) writesCode() bool { return !t.Stop && t.Kind().WritesCode }

// goesFirst is true for the tasks that all others wait for: those that the plan is read from, and replays.
func (t *Task) goesFirst() bool { return t.Kind().GoesFirst || t.Replaying() }

// hadInFirstBase reports whether other, as it is now, lay under this task from the start.
func (t *Task) hadInFirstBase(other *Task) bool {
	return t.replayed && other.replayed || slices.Contains(t.firstStack, other.layer())
}

func (t *Task) layer() event.Layer { return event.Layer{Task: t.ID, Revision: t.revision} }

func (t *Task) progress() plan.Progress {
	return plan.Progress{Task: t.ID, Rung: t.Rung, Attempts: t.Attempts, Finished: t.Finished}
}

// NewID names the next added task of an origin, passing over skip more.
func (s *State) NewID(origin event.Origin, skip int) plan.TaskID {
	for n := 1; ; n++ {
		id := plan.TaskID(fmt.Sprintf("%s:%d", origin, n))
		if s.Run.Unit != "" {
			id = plan.TaskID(s.Run.Unit) + "/" + id
		}
		if _, taken := s.byID[id]; !taken {
			if skip == 0 {
				return id
			}
			skip--
		}
	}
}

// propose keeps an edit of the spec, to put before a person once the task has landed.
func (t *Task) propose(edit event.Change) {
	if !edit.IsZero() && !slices.Contains(t.proposals, edit) {
		t.proposals = append(t.proposals, edit)
	}
}
