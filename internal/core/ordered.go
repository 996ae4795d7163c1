package core

import "slices"

// Ordered is a set of checks that stand in lists. One may need what the one
// before it built, so they run in turn, in one workspace.
type Ordered map[string]bool

// Note takes in a task's checks, if it has several.
func (o Ordered) Note(checks []string) {
	if len(checks) > 1 {
		for _, command := range checks {
			o[command] = true
		}
	}
}

// orderedIn picks the job's checks that a task lists beside others, or that the settings list.
func (s *State) orderedIn(job *Job) Ordered {
	policy, ordered := s.policy(), Ordered{}
	settings := slices.Concat(policy.TaskChecks, policy.FinalChecks, policy.Baseline)
	for _, command := range job.checks() {
		if s.index.ordered[command] || slices.Contains(settings, command) {
			ordered[command] = true
		}
	}
	return ordered
}

// checks lists every check that the job names.
func (j *Job) checks() (commands []string) {
	if j.Brief != nil {
		commands = slices.Concat(j.Brief.Own, j.Brief.Others)
	}
	for _, entry := range j.Entries {
		commands = append(append(commands, entry.Own...), entry.Others...)
	}
	for _, check := range j.Audit {
		commands = append(commands, check.Command)
	}
	return commands
}
