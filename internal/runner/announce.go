package runner

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/phrase"
	"pawl/internal/plan"
	"pawl/internal/workspace"
)

// announce gives the first lines of a run.
func (s *Session) announce(loaded *loader.Loaded) {
	state := s.State
	for _, warning := range s.warningsOf(loaded) {
		s.Notice(warning.String())
	}
	if state.Finished() || s.Request.ExtrasOnly {
		return
	}
	tasks, agents := phrase.Count(s.openSelected(), "task"), phrase.Count(s.Settings.Jobs, "agent")
	work := fmt.Sprintf("%s of %s to do, %s at a time", tasks, loaded.Path, agents)
	if event.IsOneOff(loaded.Path) {
		work = tasks + " to do"
	}
	s.Notice(fmt.Sprintf("Run %s: %s, landing on %s.", state.Run.Run, work, state.Run.Branch))
	if s.Request.Copy != nil && loaded.Tasks[0].File != "" {
		s.Notice("No commit has this plan, so the run has a copy of it. The original is left alone.")
	}
	if len(loaded.Detected) > 0 {
		s.Notice("Tasks without a check of their own get: " + strings.Join(loaded.Detected, "; "))
	}
	s.AnnounceAccess(&state.Opened.Policy, loaded.Plan)
	for _, cooldown := range state.Resting(time.Now()) {
		until := cooldown.Until.Local().Format(time.DateTime)
		s.Notice(fmt.Sprintf("%s rests until %s: %s", cooldown.Who(), until, cooldown.Why.Message))
	}
}

// warningsOf gives a plan's warnings, with those of the original if it is a copy.
func (s *Session) warningsOf(loaded *loader.Loaded) plan.Problems {
	return slices.Concat(s.copyWarnings, loaded.Warnings)
}

// openSelected counts the tasks that this process is to build.
func (s *Session) openSelected() (n int) {
	for _, t := range s.State.Tasks {
		if !t.Over() && s.State.Selected(t) && !t.Kind().Optional && t.Origin() != event.FromPlanning {
			n++
		}
	}
	return n
}

// AnnounceAccess says what agents will not see, and what they can reach.
func (o *Opening) AnnounceAccess(policy *event.Policy, p *plan.Plan) {
	dirty, _ := o.uncommitted() // CheckCommitted reports that error
	dirty = workspace.WithoutDependencies(o.Repo.Root, dirty)
	dirty = slices.DeleteFunc(dirty, o.IsSettings)
	if len(dirty) > 0 {
		o.Notice("Agents will not see your uncommitted changes: " + phrase.List(dirty, 3))
	}
	if o.onFleet() {
		fleet := o.Settings.Fleet
		o.Notice(fmt.Sprintf("Workers of the queue %s at %s run the agents, with their own logins. "+
			"Code is pushed under refs/pawl-fleet/, and deleted afterwards.", fleet.TaskQueue, fleet.Address))
		return
	}
	if !o.Settings.Sandbox.Enabled {
		o.Notice("The sandbox is off: agents and checks can write wherever you can.")
	}
	o.announceSecrets(policy, p)
}

func (o *Opening) announceSecrets(policy *event.Policy, p *plan.Plan) {
	withheld := slices.Clone(o.Performer.Withheld)
	for _, name := range loader.AgentsInUse(policy, p) {
		needs, err := o.Performer.Needs(name)
		if err != nil {
			continue // Probe reports an agent that cannot be made
		}
		withheld = slices.DeleteFunc(withheld, func(variable string) bool {
			return slices.Contains(needs.LoginEnv, variable)
		})
		if needs.BilledKey != "" && os.Getenv(needs.BilledKey) != "" {
			o.Notice(fmt.Sprintf("%s is set, so the calls of %s are billed to that API key.", needs.BilledKey, name))
		}
	}
	if len(withheld) > 0 {
		o.Notice("Withheld from agents and checks (env.pass lets one through): " + phrase.List(withheld, 12))
	}
}
