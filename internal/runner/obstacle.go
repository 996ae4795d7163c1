package runner

import (
	"errors"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/project"
)

// Obstacle is why a run did not open although nothing went wrong. A person can often remove it. This file has every
// kind.
type Obstacle interface {
	// Refusal is the error to give where nobody can be asked.
	Refusal() error
}

// NoPlan is a project without a plan.
type NoPlan struct{}

// SeveralPlans is a project with more than one plan that could be meant.
type SeveralPlans struct{ *loader.SeveralPlansError }

// Uncommitted is a plan with changes that are not committed.
type Uncommitted struct{ *loader.UncommittedError }

// NoTasks is a document in which no task can be recognised.
type NoTasks struct{ *loader.NoTasksError }

// Doubted is a plan that pawl may have misread. Its Warnings say why.
type Doubted struct {
	Plan     *plan.Plan
	Warnings plan.Problems
	// HasPlanner is set if a planner could make the tasks instead.
	HasPlanner bool
}

// GivenToPlanner is a doubted plan whose tasks a person has had the planner make, in a run that is not merged yet.
type GivenToPlanner struct {
	Path string
	Run  *event.RunStarted
}

// StillPlanning is a run whose planning waits for a person.
type StillPlanning struct{ Run event.RunID }

// NothingToDo is a plan whose tasks are all complete, and that has no run going.
type NothingToDo struct{ Plan *loader.Loaded }

// AlreadyMerged is a run that was to be resumed, and has been merged.
type AlreadyMerged struct{ Branch gitid.Branch }

// Refusal implements Obstacle.
func (NoPlan) Refusal() error { return loader.ErrNoPlan }

// Refusal implements Obstacle.
func (o SeveralPlans) Refusal() error { return o.SeveralPlansError }

// Refusal implements Obstacle.
func (o Uncommitted) Refusal() error { return o.UncommittedError }

// Refusal implements Obstacle.
func (o NoTasks) Refusal() error { return project.Refuse("%v", o.NoTasksError) }

// Refusal implements Obstacle.
func (o Doubted) Refusal() error {
	return project.Refuse("pawl is not sure how to read %s; `pawl validate` says why", o.Plan.Path)
}

// Refusal implements Obstacle.
func (o GivenToPlanner) Refusal() error {
	return project.Refuse("the planner makes the tasks of %s, in a run that is not merged yet; "+
		"go on with it by `pawl resume --run %s`", o.Path, o.Run.Run)
}

// Refusal implements Obstacle.
func (o StillPlanning) Refusal() error {
	return project.Refuse("run %s is still being planned; `pawl resume` goes on with that", o.Run)
}

// Refusal implements Obstacle.
func (o NothingToDo) Refusal() error {
	return project.Refuse("every task of %s is complete", o.Plan.Path)
}

// Refusal implements Obstacle.
func (o AlreadyMerged) Refusal() error {
	return project.Refuse("%s has been merged; `pawl run` starts afresh on whatever is left", o.Branch)
}

// asObstacle picks out the loader's errors that a person can remove. It gives any other error back.
func asObstacle(err error) (Obstacle, error) {
	if several, ok := errors.AsType[*loader.SeveralPlansError](err); ok {
		return SeveralPlans{several}, nil
	}
	if uncommitted, ok := errors.AsType[*loader.UncommittedError](err); ok {
		return Uncommitted{uncommitted}, nil
	}
	if prose, ok := errors.AsType[*loader.NoTasksError](err); ok {
		return NoTasks{prose}, nil
	}
	if errors.Is(err, loader.ErrNoPlan) {
		return NoPlan{}, nil
	}
	return nil, err
}
