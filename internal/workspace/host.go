package workspace

import (
	"slices"
	"strconv"

	"pawl/internal/proc"
)

// Host runs commands in Dir. Confined, they can write only there, to Temp, to
// the pool's shared paths and to writable.
func (w *Workspace) Host(env []string, writable ...string) proc.Host {
	return w.host(env, append([]string{w.Dir}, writable...))
}

// ReadOnlyHost is Host without the right to write to Dir.
func (w *Workspace) ReadOnlyHost(env []string, writable ...string) proc.Host {
	return w.host(env, writable)
}

func (w *Workspace) host(env, writable []string) proc.Host {
	opts := w.pool.opts
	place := proc.Place{Dir: w.Dir, Env: slices.Concat(opts.Env, env, []string{"TMPDIR=" + w.Temp, "PAWL_SLOT=" + strconv.Itoa(w.Slot)})}
	place.Env = w.withToolchains(place.Env)
	if opts.Confine {
		place.Sandbox = &proc.Sandbox{Writable: slices.Concat(writable, []string{w.Temp}, opts.Writable)}
	}
	return opts.Supervisor.Host(place)
}
