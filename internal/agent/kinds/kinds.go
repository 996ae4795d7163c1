// Package kinds makes an agent of any kind, and looks its program over.
package kinds

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/agent/acp"
	"pawl/internal/agent/claude"
	"pawl/internal/agent/codex"
	"pawl/internal/agent/command"
	"pawl/internal/agent/ndjson"
	"pawl/internal/agent/scripted"
	"pawl/internal/event"
	"pawl/internal/proc"
)

// New returns the agent that spec describes. It starts no process.
func New(spec agent.Spec) (agent.Agent, error) {
	spec = withDefaultCommand(spec)
	if len(spec.Command) == 0 {
		return nil, errNoCommand(spec)
	}
	switch spec.Kind {
	case agent.Claude:
		return claude.New(spec), nil
	case agent.Codex:
		return codex.New(spec), nil
	case agent.ACP:
		return acp.New(spec), nil
	case agent.Command:
		return command.New(spec)
	case agent.NDJSON:
		return ndjson.New(spec)
	case agent.Scripted:
		return scripted.New(spec)
	}
	return nil, fmt.Errorf("agent %q has the unknown kind %q", spec.Name, spec.Kind)
}

// Env gives the variables that the agent gets besides pawl's own, as NAME=value.
func Env(spec agent.Spec) []string {
	if spec.Kind == agent.Claude {
		return slices.Concat(claude.PrivateEnv(spec), spec.Env)
	}
	return spec.Env
}

// Locate returns a SetupFault if the agent's program or fixture is not there.
// It starts no process.
func Locate(spec agent.Spec) *event.Fault {
	spec = withDefaultCommand(spec)
	if len(spec.Command) == 0 {
		return agent.Missing(errNoCommand(spec).Error(), "set it in pawl.yaml")
	}
	program := spec.Command[0]
	if spec.Kind == agent.Scripted {
		if _, err := os.Stat(program); err != nil {
			return agent.Missing(fmt.Sprintf("agent %q has no fixture: %v", spec.Name, err),
				"correct its `command` in pawl.yaml")
		}
		return nil
	}
	err := lookPath(spec, program)
	if err == nil {
		return nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrPermission // a folder, say
	}
	fault := agent.StartFault(program, err)
	if known, ok := knownCLI(spec); ok && errors.Is(err, fs.ErrNotExist) {
		fault.Fix = fmt.Sprintf("run `npm install -g %s`, or set the agent's `command` in pawl.yaml", known.npmPackage)
	}
	return fault
}

// lookPath searches the agent's PATH, which its `env` may set.
func lookPath(spec agent.Spec, program string) error {
	if !strings.Contains(program, "/") {
		for _, dir := range filepath.SplitList(spec.Getenv("PATH")) {
			if _, err := proc.LookPath(dir + "/" + program); err == nil && filepath.IsAbs(dir) {
				return nil
			}
		}
		return fs.ErrNotExist
	}
	_, err := proc.LookPath(program)
	return err
}

func withDefaultCommand(spec agent.Spec) agent.Spec {
	if len(spec.Command) == 0 && (spec.Kind == agent.Claude || spec.Kind == agent.Codex) {
		spec.Command = []string{string(spec.Kind)}
	}
	return spec
}

func errNoCommand(spec agent.Spec) error {
	return fmt.Errorf("agent %q needs a `command`", spec.Name)
}
