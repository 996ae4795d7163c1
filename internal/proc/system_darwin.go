package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const zombieState = 5 // SZOMB

func tiedToParent(ownGroup bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: ownGroup}
}

func executable() (string, error) { return os.Executable() }

// On macOS, only the environment can bear a marker.
func (marker) stamp(commandID)       {}
func (marker) stampOf(int) commandID { return 0 }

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
