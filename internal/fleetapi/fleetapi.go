// Package fleetapi is what the runner and the command line know of a fleet. Only pawl-fleet links the fleet itself.
package fleetapi

import (
	"context"
	"io"

	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/prompt"
	"pawl/internal/step"
)

// Program is the build of pawl that has a Fleet.
const Program = "pawl-fleet"

// Fleet performs steps on other machines.
type Fleet interface {
	// Join proves that a worker can serve the run, and gives its executor.
	Join(context.Context, Run) (Executor, error)
	// Serve is a worker, until the context ends.
	Serve(context.Context, WorkerOptions) error
}

// Run is what a Fleet needs of a run.
type Run struct {
	// Local performs the steps that stay here, and has the run's settings and records.
	Local   *step.Performer
	Prompts prompt.Overrides
	// Agents are those that the run could call.
	Agents []plan.AgentName
	// Taken is told which worker has a step. It does not block.
	Taken func(step *event.Step, worker string)
}

// Executor performs a run's steps on a fleet.
type Executor interface {
	engine.Executor
	// Close clears the remote of what is no longer needed: of everything, if the run is finished.
	Close(finished bool)
}

// WorkerOptions says what a worker serves.
type WorkerOptions struct {
	// Checkouts are the worker's own, one for each remote. The first one's pawl.yaml names the server.
	Checkouts []*project.Project
	// Address, if set, beats fleet.address.
	Address   string
	Name      string
	Slots     int
	NoSandbox bool
	Log       io.Writer
}

// Missing is the refusal of a build without a Fleet. instead says what else the user can do.
func Missing(instead string) error {
	return project.Refuse("a fleet needs the program %s, which is neither beside pawl nor on PATH; "+
		"install the one of pawl's version%s", Program, instead)
}
