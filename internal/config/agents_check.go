package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/plan"
)

// completeAgents fills in what agents and roles leave out, and checks the names
// by which they refer to each other.
func (r *reader) completeAgents(c *Config) {
	names := c.AgentNames()
	exists := func(field string, name plan.AgentName) {
		if _, ok := c.Agents[name]; !ok && name != "" {
			r.fail(field, "%.60q is not an agent; add it under agents, or %s", name, Hint(name, names))
		}
	}
	checkLadder := func(field string, ladder []plan.Rung) {
		if ladder != nil && len(ladder) == 0 {
			r.fail(field, "has no rung; add one, or remove the key to get the default ladder")
		}
		for i, rung := range ladder {
			exists(index(field, i)+".agent", rung.Agent)
		}
	}
	for _, name := range names {
		field := "agents." + string(name)
		a := r.completeAgent(field, name, c.Agents[name])
		c.Agents[name] = a
		exists(field+".fallback", a.Fallback)
		checkLadder(field+".ladder", a.Ladder)
	}
	checkLadder("ladder", c.Ladder)
	r.checkFallbackCycles(c.Agents, names)

	if c.Roles.Builder == None {
		r.fail("roles.builder", "cannot be none; %s", Hint("", names))
	}
	for _, role := range c.Roles.all() {
		field := "roles." + string(role.name)
		if *role.agent == None {
			*role.agent = ""
			continue
		}
		exists(field, *role.agent)
		*role.agent = cmp.Or(*role.agent, c.Roles.Builder)
	}
}

func (r *reader) completeAgent(field string, name plan.AgentName, a Agent) Agent {
	isOtherProgram := len(a.Command) > 0 && !strings.Contains(strings.Join(a.Command, " "), "claude")
	if a.Kind == "" && isOtherProgram && !r.failed[field+".kind"] {
		r.warn(field+".kind", "is not set, so the program is run as Claude Code; set it, as in kind: command")
	}
	a.Kind = cmp.Or(a.Kind, agent.Claude)
	if len(a.Command) == 1 && strings.Contains(a.Command[0], " ") && !strings.HasPrefix(a.Command[0], "/") {
		r.warn(field+".command",
			"%.60q is read as the name of one program; to give arguments, write a list like [program, --flag]",
			a.Command[0])
	}
	a.Command = completeCommand(name, a)
	if (len(a.Command) == 0 || a.Command[0] == "") && !r.failed[field+".command.0"] {
		r.fail(field+".command", "is missing; an agent of kind %s needs one, like command: [./agent]", a.Kind)
	}
	for _, variable := range slices.Sorted(maps.Keys(a.Env)) {
		value, at := a.Env[variable], field+".env."+variable
		r.checkLiteral(at, variable, value)
		r.warnOfUnset(at, value)
	}
	return a
}

func (r *reader) checkFallbackCycles(agents map[plan.AgentName]Agent, names []plan.AgentName) {
	seen := map[plan.AgentName]bool{"": true}
	for _, name := range names {
		var chain []string
		for ; !seen[name]; name = agents[name].Fallback {
			seen[name] = true
			chain = append(chain, string(name))
		}
		if start := slices.Index(chain, string(name)); start >= 0 {
			cycle := strings.Join(append(chain[start:], string(name)), " -> ")
			r.fail("agents."+string(name)+".fallback", "the fallbacks form a cycle (%s); remove one of them", cycle)
		}
	}
}
