package proc

import (
	"cmp"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// censusInterval is how often the warden notes who descends from whom. macOS
// has no subreaper, so an orphan's parent no longer shows.
const censusInterval = 100 * time.Millisecond

// startsInFlight is 1 because macOS refuses descriptors when the socket is full, and could leak them to a command being forked.
const startsInFlight = 1

const (
	launchd     = 1
	zombieState = 5 // SZOMB
)

func tiedToParent(ownGroup bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: ownGroup}
}

func executable() (string, error) { return os.Executable() }

func becomeWarden() error { return nil }

// macOS has nothing to stamp but the environment.
func (marker) stampNext(commandID)   {}
func (marker) stampOf(int) commandID { return 0 }

// family is what the last census found.
type family struct {
	owners   map[identity]commandID // 0 for a stranger
	recorded []identity             // as the lock file has them
}

func (f *family) orphans(w *warden, _ bool) (orphans []orphan) {
	table, owners := processTable(), map[identity]commandID{}
	var ownerOf func(pid int) commandID
	ownerOf = func(pid int) commandID {
		info, listed := table[pid]
		key := identity{pid, info.born}
		if id, seen := owners[key]; seen || !listed {
			return id
		}
		owners[key] = 0
		id, known := f.owners[key]
		if id == 0 {
			// An orphan still shows its group.
			id = cmp.Or(w.rootedAt(pid), ownerOf(info.parent), ownerOf(info.group))
		}
		if id == 0 && !known && info.parent == launchd {
			id = w.ownerOf(pid)
		}
		if id == 0 && info.parent != launchd {
			delete(owners, key) // its marker is read if it is ever orphaned
			return 0
		}
		owners[key] = id
		return id
	}
	for pid, info := range table {
		if id := ownerOf(pid); id != 0 && info.parent == launchd && !info.dead {
			orphans = append(orphans, orphan{pid, id})
		}
	}
	f.owners = owners
	f.record(w)
	return orphans
}

// record lets the next pawl find the descendants, if this warden is killed.
func (f *family) record(w *warden) {
	var descendants []identity
	for p, id := range f.owners {
		if id != 0 {
			descendants = append(descendants, p)
		}
	}
	slices.SortFunc(descendants, byPID)
	if slices.Equal(descendants, f.recorded) {
		return
	}
	record := lockRecord(w.marker, descendants)
	if _, err := w.lock.WriteAt(record, 0); err == nil && w.lock.Truncate(int64(len(record))) == nil {
		f.recorded = descendants
	}
}

func describe(p *unix.KinfoProc) processInfo {
	return processInfo{
		parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid),
		born: p.Proc.P_starttime.Nano(), dead: p.Proc.P_stat == zombieState,
	}
}

func processTable() map[int]processInfo {
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	table := make(map[int]processInfo, len(list))
	for i := range list {
		table[int(list[i].Proc.P_pid)] = describe(&list[i])
	}
	return table
}

func childrenOf(parent int) (children []int) {
	for pid, info := range processTable() {
		if info.parent == parent {
			children = append(children, pid)
		}
	}
	return children
}

func inspect(pid int) (processInfo, bool) {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return processInfo{}, false
	}
	return describe(p), true
}

// environOf returns the arguments too, and nothing for a process that is gone.
func environOf(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}

func birthClock() int64 { return time.Now().UnixNano() }
