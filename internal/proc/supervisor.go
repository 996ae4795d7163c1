package proc

import (
	"context"
	"os"
)

// Place is where a host's commands run. Env is their complete environment.
type Place struct {
	Dir     string
	Env     []string
	Sandbox *Sandbox
}

// Sandbox lists the files and folders that commands may write to.
type Sandbox struct{ Writable []string }

// Supervisor runs untrusted commands. It does not confine them yet.
type Supervisor struct{}

// Init must be the first call in main and TestMain.
func Init() {}

// NewSupervisor returns a Supervisor.
func NewSupervisor(lockPath string) *Supervisor { return &Supervisor{} }

// Host returns a host for place.
func (s *Supervisor) Host(place Place) Host { return placed(place) }

// Close ends the supervisor.
func (s *Supervisor) Close() error { return nil }

// ProbeSandbox tests the sandbox.
func (s *Supervisor) ProbeSandbox(ctx context.Context, scratchDir string) error { return nil }

// AwaitPredecessor waits for a dead pawl's processes.
func AwaitPredecessor(ctx context.Context, lockPath string) error { return nil }

// SharedWritable lists the paths that every sandbox may write to.
func SharedWritable(protected []string) []string { return []string{os.DevNull} }

type placed Place

func (p placed) Start(ctx context.Context, cmd Command) (Process, error) {
	if cmd.Dir == "" {
		cmd.Dir = p.Dir
	}
	cmd.Env = overlay(p.Env, cmd.Unset, cmd.Env)
	for _, variable := range os.Environ() {
		cmd.Unset = append(cmd.Unset, nameOf(variable))
	}
	return Direct.Start(ctx, cmd)
}
