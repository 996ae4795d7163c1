package proc

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// processInfo is what the system says of a process.
type processInfo struct {
	parent, group int
	born          int64
	dead          bool // but not yet reaped
}

// orphan is a descendant of some command that has lost its parent.
type orphan struct {
	pid   int
	owner commandID // 0 if nothing shows which
}

// tend reaps, kills what is due, and reports the commands and sweeps that are over.
func (w *warden) tend() {
	childless := w.reap()
	now := time.Now()
	busy := map[commandID]bool{}
	clearing := false
	for id, c := range w.commands {
		clearing = clearing || c.clearing()
		if c.exit == nil && c.stopped && now.After(c.killAt) {
			_ = syscall.Kill(-c.pid, syscall.SIGKILL)
		}
		if c.exit == nil && c.sweeping {
			busy[id] = killDetached(c.pid, c.pid)
		}
	}
	if clearing || censusInterval > 0 {
		w.killOrphans(childless, busy)
	}
	for id, c := range w.commands {
		switch {
		case busy[id] && now.Before(c.giveUpAt):
		case c.exit != nil:
			w.gaveUp = w.gaveUp || busy[id]
			delete(w.commands, id)
			w.tell(report{Verb: verbEnd, ID: id, Exit: *c.exit})
		case c.sweeping:
			c.sweeping = false
			w.tell(report{Verb: verbSweep, ID: id})
		}
	}
}

// reap collects every dead child, and reports whether no child is left.
func (w *warden) reap() (childless bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return err == syscall.ECHILD
		}
		if c := w.commands[w.rootedAt(pid)]; c != nil {
			exit := exitOf(status)
			if c.stopped {
				exit = Exit{Ending: Stopped}
			}
			c.exit, c.giveUpAt = &exit, time.Now().Add(killPatience)
			_ = syscall.Kill(-pid, syscall.SIGKILL)
		}
	}
}

// rootedAt returns the command whose unreaped root is pid, or 0.
func (w *warden) rootedAt(pid int) commandID {
	for id, c := range w.commands {
		if c.pid == pid && c.exit == nil {
			return id
		}
	}
	return 0
}

// ownerOf returns the command that a process descends from, or 0.
func (w *warden) ownerOf(pid int) commandID {
	if id := w.marker.commandOf(pid); id != 0 {
		return id
	}
	session, _ := unix.Getsid(pid)
	for id, c := range w.commands {
		if c.pid == session {
			return id
		}
	}
	return 0
}

// killOrphans kills the orphans that no running command can own, and notes
// which commands must wait for them. Their children are orphans the next time.
func (w *warden) killOrphans(childless bool, busy map[commandID]bool) {
	for _, o := range w.family.orphans(w, childless) {
		suspects := w.suspects(o)
		wanted := false
		for _, id := range suspects {
			wanted = wanted || !w.commands[id].clearing()
		}
		if wanted {
			continue
		}
		_ = syscall.Kill(-o.pid, syscall.SIGKILL) // its group, if it leads one, so that none of it forks on
		if syscall.Kill(o.pid, syscall.SIGKILL) == syscall.EPERM {
			continue
		}
		for _, id := range suspects {
			busy[id] = true
		}
	}
}

// suspects returns the commands that may own an orphan. For one that has shed
// every sign of its origin, that is all that were running at its birth.
func (w *warden) suspects(o orphan) []commandID {
	if w.commands[o.owner] != nil {
		return []commandID{o.owner}
	}
	if o.owner != 0 {
		return nil
	}
	var ids []commandID
	info, known := inspect(o.pid)
	for id, c := range w.commands {
		if !known || c.born <= info.born {
			ids = append(ids, id)
		}
	}
	return ids
}

// killDetached kills the descendants of pid that have left group, and reports
// whether any of them was still alive.
func killDetached(pid, group int) (found bool) {
	for _, child := range childrenOf(pid) {
		switch info, ok := inspect(child); {
		case !ok || info.dead || info.parent != pid:
		case info.group == group:
			found = killDetached(child, group) || found
		default:
			found = syscall.Kill(child, syscall.SIGKILL) == nil || found
		}
	}
	return found
}
