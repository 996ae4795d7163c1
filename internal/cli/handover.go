package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"pawl/internal/fleetapi"
	"pawl/internal/proc"
	"pawl/internal/project"
	"pawl/internal/version"
)

// handedOverBy holds the version of the pawl that handed over to this process.
const handedOverBy = "PAWL_HANDED_OVER_BY"

// handOverRun is handOver for a command that would drive a run on a fleet.
func (a *app) handOverRun(p *project.Project, opts *runOptions) error {
	if cfg, err := p.Config(); err == nil && cfg.Fleet.Address != "" && !opts.Flags.Local {
		return a.handOver()
	}
	return nil
}

// handOver replaces this process with the same command in the build that has a
// fleet. It returns nil if this is that build, or if there is none.
func (a *app) handOver() error {
	if by, handed := os.LookupEnv(handedOverBy); handed {
		if by != version.String() {
			self, _ := os.Executable()
			return project.Refuse("pawl is version %s, but %s is %s; install both from one release", by, self,
				version.String())
		}
		return os.Unsetenv(handedOverBy)
	}
	if a.fleet != nil {
		return nil
	}
	for _, name := range fleetPrograms() {
		if path, err := proc.LookPath(name); err == nil {
			a.close()
			err = syscall.Exec(path, append([]string{path}, os.Args[1:]...),
				append(os.Environ(), handedOverBy+"="+version.String()))
			return fmt.Errorf("cannot start %s: %w", path, err)
		}
	}
	return nil
}

// fleetPrograms names the places to look: beside pawl, and then on PATH.
func fleetPrograms() []string {
	if self, err := os.Executable(); err == nil {
		return []string{filepath.Join(filepath.Dir(self), fleetapi.Program), fleetapi.Program}
	}
	return []string{fleetapi.Program}
}
