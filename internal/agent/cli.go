package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/event"
)

// Getenv reads a variable as the agent will: from its own settings, or else
// from pawl's environment.
func (s Spec) Getenv(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// StatePath is the path that a variable names, or else a default under the agent's home.
func (s Spec) StatePath(variable, underHome string) string {
	if path := s.Getenv(variable); path != "" {
		return path
	}
	return filepath.Join(s.Getenv("HOME"), underHome)
}

// ReadOnly reports whether the call's role must leave the workspace as it is.
func (c Call) ReadOnly() bool { return c.Role == event.Reviewer || c.Role == event.Planner }

// ResumePrompt asks a resumed conversation to go on. It restates the request,
// which the conversation may never have stored.
func (c Call) ResumePrompt() string {
	return "You were interrupted. The files are as you left them: go on from there, " +
		"and do not redo what is done. The request, again:\n\n" + c.Prompt
}
