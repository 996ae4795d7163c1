package session

import (
	"context"
	"io"

	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/prompt"
	"pawl/internal/step"
)

// FleetProgram is the build of pawl that has a Fleet.
const FleetProgram = "pawl-fleet"

// Fleet performs steps on other machines.
type Fleet interface {
	// Join proves that a worker can serve the run, and gives its executor.
	Join(context.Context, FleetRun) (FleetExecutor, error)
	// Serve is a worker, until the context ends.
	Serve(context.Context, WorkerOptions) error
}

// FleetRun is what a Fleet needs of a run.
type FleetRun struct {
	// Local performs the steps that stay here, and has the run's settings and records.
	Local   *step.Performer
	Prompts prompt.Overrides
	// Agents are those that the run could call.
	Agents []plan.AgentName
	// Taken is told which worker has a step. It does not block.
	Taken func(step *event.Step, worker string)
}

// FleetExecutor performs a run's steps on a fleet.
type FleetExecutor interface {
	engine.Executor
	// Close clears the remote of what is no longer needed: of everything, if the run is finished.
	Close(finished bool)
}

// WorkerOptions says what a worker serves.
type WorkerOptions struct {
	// Checkouts are the worker's own, one for each remote. The first one's pawl.yaml names the server.
	Checkouts []*Project
	// Address, if set, beats fleet.address.
	Address   string
	Name      string
	Slots     int
	NoSandbox bool
	Log       io.Writer
}

// NoFleet is the refusal of a build without a Fleet. instead says what else the user can do.
func NoFleet(instead string) error {
	return Refuse("a fleet needs the program %s, which is neither beside pawl nor on PATH; install the one of pawl's version%s", FleetProgram, instead)
}

// onFleet reports whether the settings in force send steps to other machines.
func (s *Session) onFleet() bool { return s.Settings.Fleet.Address != "" }

// joinFleet makes the fleet the run's executor, if the settings name one.
func (s *Session) joinFleet(ctx context.Context, agents []plan.AgentName) (err error) {
	if !s.onFleet() || s.remote != nil {
		return nil
	}
	if s.Fleet == nil {
		return NoFleet(", or add --local to run on this machine")
	}
	overrides, problems := s.promptOverrides(s.Settings)
	if problems != nil {
		return problems
	}
	if s.remote, err = s.Fleet.Join(ctx, FleetRun{Local: s.Performer, Prompts: overrides, Agents: agents, Taken: s.taken}); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error {
		s.remote.Close(s.Engine != nil && s.State.Finished())
		return nil
	})
	return nil
}

// taken records a step's worker, unless the step has ended meanwhile.
func (s *Session) taken(step *event.Step, worker string) {
	go func() {
		_ = s.Do(func() error {
			if flight, ok := s.State.Flight(step.Key); ok && flight.Step.Send == step.Send {
				s.Record(&event.StepTaken{Key: step.Key, Worker: worker})
			}
			return nil
		})
	}()
}

// localJobs is how many agents work on this machine at one time.
func (s *Session) localJobs() int {
	if s.remote != nil {
		return 1
	}
	return s.Settings.Jobs
}

// executor gives what performs the run's steps.
func (s *Session) executor(context.Context) (engine.Executor, error) {
	if s.remote != nil {
		return s.remote, nil
	}
	return s.Performer, nil
}
