package project

import (
	"slices"

	"pawl/internal/proc"
	"pawl/internal/workspace"
)

// RequirePerson refuses processes that were started from one of this repository's workspaces.
func (p *Project) RequirePerson(pids ...int) error {
	workspaces := proc.Origin{Locks: p.Store.SupervisorLocks(), Variable: workspace.Mark(p.Repo.Dir)}
	if slices.ContainsFunc(pids, workspaces.Includes) {
		return Refuse("only a person can start or steer a run, and this comes from one of its agents, " +
			"checks or hooks; " +
			"an agent that needs a decision asks for it in its reply")
	}
	return nil
}
