package proc

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// censusInterval is 0 because a subreaper cannot lose track of a descendant.
const censusInterval time.Duration = 0

// startsInFlight lets the warden go from one start to the next without waiting for pawl.
const startsInFlight = 4

func tiedToParent(ownGroup bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: ownGroup, Pdeathsig: syscall.SIGTERM}
}

// executable works even if an upgrade has replaced pawl's file.
func executable() (string, error) { return "/proc/self/exe", nil }

func becomeWarden() error {
	_ = os.WriteFile("/proc/self/comm", []byte(wardenName), 0) // else it is "exe", which will do
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// stampNext marks the next child through its soft RLIMIT_LOCKS. Linux enforces
// no such limit, but hands it down through fork, exec, setsid and a cleared
// environment. Under a finite hard limit, the other signs have to do.
func (m marker) stampNext(id commandID) {
	_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m) + uint64(id), Max: unix.RLIM_INFINITY})
}

func (m marker) stampOf(pid int) commandID {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur-uint64(m) > math.MaxUint32 {
		return 0
	}
	return commandID(limit.Cur - uint64(m))
}

// family needs no memory here: every orphan becomes the warden's child.
type family struct{}

func (family) orphans(w *warden, childless bool) (orphans []orphan) {
	if childless {
		return nil
	}
	for _, pid := range childrenOf(os.Getpid()) {
		if w.rootedAt(pid) == 0 {
			orphans = append(orphans, orphan{pid, w.ownerOf(pid)})
		}
	}
	return orphans
}

func procPath(pid int, names ...string) string {
	return filepath.Join("/proc", strconv.Itoa(pid), filepath.Join(names...))
}

// readProc returns nothing for a process that is gone or another user's.
func readProc(pid int, names ...string) []byte {
	data, _ := os.ReadFile(procPath(pid, names...))
	return data
}

func environOf(pid int) []byte { return readProc(pid, "environ") }

func numbersIn(dir string) []int {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer closeFiles(file)
	names, _ := file.Readdirnames(-1)
	return numbers(names)
}

func allProcesses() []int { return numbersIn("/proc") }

func processTable() map[int]processInfo {
	table := map[int]processInfo{}
	for _, pid := range allProcesses() {
		if info, ok := inspect(pid); ok {
			table[pid] = info
		}
	}
	return table
}

// listsChildren is false on kernels built without CONFIG_PROC_CHILDREN.
var listsChildren = sync.OnceValue(func() bool { return unix.Access("/proc/thread-self/children", unix.R_OK) == nil })

func childrenOf(pid int) (children []int) {
	if !listsChildren() {
		return slices.DeleteFunc(allProcesses(), func(other int) bool {
			info, _ := inspect(other)
			return info.parent != pid
		})
	}
	// The main thread is read last, since it takes over the children of a thread that ends.
	for _, thread := range slices.Backward(numbersIn(procPath(pid, "task"))) {
		listed := readProc(pid, "task", strconv.Itoa(thread), "children")
		children = append(children, numbers(strings.Fields(string(listed)))...)
	}
	return children
}

func inspect(pid int) (info processInfo, ok bool) {
	// Counted from the field after the name, which may itself hold spaces and brackets.
	const state, parent, group, started = 0, 1, 2, 19
	stat := readProc(pid, "stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started {
		return info, false
	}
	info.dead = fields[state] == "Z" || fields[state] == "X"
	info.parent, _ = strconv.Atoi(fields[parent])
	info.group, _ = strconv.Atoi(fields[group])
	info.born, _ = strconv.ParseInt(fields[started], 10, 64)
	return info, true
}

// birthClock reads the clock of /proc: hundredths of a second since boot.
func birthClock() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return now.Nano() / int64(10*time.Millisecond)
}
