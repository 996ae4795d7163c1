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

	"golang.org/x/sys/unix"
)

func tiedToParent(ownGroup bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: ownGroup, Pdeathsig: syscall.SIGTERM}
}

// executable works even if an upgrade has replaced pawl's file.
func executable() (string, error) { return "/proc/self/exe", nil }

// stamp marks this process and all that it starts, through the soft RLIMIT_LOCKS.
// Linux enforces no such limit, but hands it down even where the environment is
// cleared. Under a finite hard limit this fails, and the environment has to do.
func (m marker) stamp(id commandID) {
	_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m) + uint64(id), Max: unix.RLIM_INFINITY})
}

// stampOf returns the command whose stamp a process bears, or 0.
func (m marker) stampOf(pid int) commandID {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur-uint64(m) > math.MaxUint32 {
		return 0
	}
	return commandID(limit.Cur - uint64(m))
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
