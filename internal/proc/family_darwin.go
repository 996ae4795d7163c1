package proc

import (
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// censusInterval is how often a reaper notes who descends from its command.
// macOS has no subreaper, so an orphan's parent no longer shows.
const censusInterval = 100 * time.Millisecond

// launchd is the pid of every orphan's parent.
const launchd = 1

// family finds a command's orphans by remembering its descendants.
type family struct {
	job     job
	began   int64
	members []identity
}

func newFamily(j job) (*family, error) {
	return &family{job: j, began: time.Now().UnixNano()}, os.MkdirAll(censusDir(j.LockPath), 0o700)
}

// orphans takes a census, and returns the living members that have lost their parent.
func (f *family) orphans(root int, rootEnded bool) (orphans []int) {
	table := processTable()
	delete(table, os.Getpid())
	known := slices.Clone(f.members)
	for pid, info := range table {
		isRoot := pid == root && !rootEnded
		if isRoot || info.parent == launchd && info.born >= f.began && f.showsOrigin(pid, root) {
			known = append(known, identity{pid, info.born})
		}
	}
	f.record(withDescendants(known, table))
	for _, p := range f.members {
		if info := table[p.pid]; info.parent == launchd && !info.dead {
			orphans = append(orphans, p.pid)
		}
	}
	return orphans
}

// showsOrigin recognises a process that was born and orphaned between two censuses.
func (f *family) showsOrigin(pid, root int) bool {
	session, _ := unix.Getsid(pid)
	return session == root || f.job.Marker.commandOf(pid) == f.job.ID
}

func (f *family) record(members []identity) {
	if slices.Equal(members, f.members) {
		return
	}
	f.members = members
	var text []byte
	for _, p := range members {
		text = fmt.Appendf(text, "%d %d\n", p.pid, p.born)
	}
	// The rename keeps the last census whole if the reaper is killed now. Without one, the marker has to do.
	path := censusPath(f.job.LockPath, f.job.ID)
	if os.WriteFile(path+".new", text, 0o600) == nil {
		_ = os.Rename(path+".new", path)
	}
}
