package proc

import (
	"bytes"
	"slices"
)

// Origin tells some supervisors' commands, and all that they start, from other processes.
type Origin struct {
	// Locks are the supervisors' lock paths.
	Locks []string
	// Variable, as NAME=value, is in the environment of each of their commands.
	Variable string
}

// Includes reports whether a process or one of its ancestors has this origin. A
// process that has ended is included, since nothing shows that it had another.
//
// On Linux, an orphan becomes the child of its reaper, which bears the marker
// too. So neither a cleared environment nor a new session hides a process.
func (o Origin) Includes(pid int) bool {
	var markers []marker
	var known []identity
	for _, path := range o.Locks {
		// A check cannot read the lock file, and is known by the variable.
		if m, ok := storedMarker(path); ok {
			markers = append(markers, m)
			known = append(known, readCensus(path, anyCommand)...)
		}
	}
	line := lineage(pid)
	return len(line) == 0 || slices.ContainsFunc(line, func(p identity) bool {
		isMarked := func(m marker) bool { return m.commandOf(p.pid) != 0 }
		return slices.Contains(known, p) || slices.ContainsFunc(markers, isMarked) || hasVariable(p.pid, o.Variable)
	})
}

// lineage returns a process and those of its ancestors that the system shows.
func lineage(pid int) []identity {
	var line []identity
	for pid > 0 {
		info, ok := inspect(pid)
		if !ok {
			break
		}
		line = append(line, identity{pid, info.born})
		pid = info.parent
	}
	return line
}

func hasVariable(pid int, variable string) bool {
	for entry := range bytes.SplitSeq(environOf(pid), []byte{0}) {
		if string(entry) == variable {
			return true
		}
	}
	return false
}
