package crash_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"pawl/internal/testkit/must"
)

// The test binary has two more parts to play, chosen by its first argument.
const (
	asTracer = "trace"  // ORDER PROGRAM ARG...
	asFilter = "filter" // PROGRAM ARG...
)

func TestMain(m *testing.M) {
	var err error
	switch runtime.LockOSThread(); {
	case len(os.Args) > 3 && os.Args[1] == asTracer:
		err = trace(os.Args[2], os.Args[3:])
	case len(os.Args) > 2 && os.Args[1] == asFilter:
		err = execFiltered(os.Args[2:])
	default:
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tracer:", err)
		os.Exit(1)
	}
}

// blow is what the tracer does when the program reaches the point.
type blow string

const (
	// killBefore kills pawl and, if one of its git children makes the call, that
	// too. The call never happens, and any lock file stays.
	killBefore blow = "before"
	// killAfter kills pawl as the call returns.
	killAfter blow = "after"
	// killLater kills pawl a moment after the call, wherever it then is.
	killLater blow = "later"
	// fillDisk takes all the room on the disk before the call.
	fillDisk blow = "full"
)

// order tells the tracer to strike at the Nth write of a kind. The zero N never comes.
type order struct {
	GitDir string
	Kind   writeKind
	N      int
	Blow   blow
	Delay  time.Duration
	Filler string
}

// report is printed when the program has ended. The tracer itself ends with the last descendant.
type report struct {
	// Struck describes the call at which the blow fell, if it did.
	Struck string
	// Code is the exit code, or -1 for a signal.
	Code   int
	Writes map[writeKind]int
	// Appended is the size of the last append to the ledger.
	Appended int64
}

type tracer struct {
	order
	report
	root int
}

func trace(orderJSON string, program []string) (err error) {
	t := &tracer{report: report{Writes: map[writeKind]int{}}}
	if err := json.Unmarshal([]byte(orderJSON), &t.order); err != nil {
		return err
	}
	t.root, err = syscall.ForkExec("/proc/self/exe", append([]string{os.Args[0], asFilter}, program...),
		&syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 2, 2}, Sys: &syscall.SysProcAttr{Ptrace: true}})
	if err != nil {
		return err
	}
	if _, err := unix.Wait4(t.root, nil, unix.WALL, nil); err != nil {
		return err
	}
	const options = unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL |
		unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACEEXEC
	if err := errors.Join(unix.PtraceSetOptions(t.root, options), unix.PtraceCont(t.root, 0)); err != nil {
		return err
	}
	return t.follow()
}

// follow serves every thread of every descendant until none is left.
func (t *tracer) follow() error {
	for {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-1, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.ECHILD):
			return nil
		case err != nil:
			return err
		case status.Stopped():
			t.stopped(thread, status)
		case thread == t.root:
			t.Code = status.ExitStatus()
			if err := json.NewEncoder(os.Stdout).Encode(t.report); err != nil {
				return err
			}
		}
	}
}

// stopped lets a thread go on. That fails only if it has been killed meanwhile.
func (t *tracer) stopped(thread int, status unix.WaitStatus) {
	const callReturned = unix.SIGTRAP | 0x80
	signal := status.StopSignal()
	switch {
	case status.TrapCause() == unix.PTRACE_EVENT_SECCOMP && t.reached(thread):
		t.strike(thread)
		return
	case signal == callReturned:
		_ = unix.Kill(t.root, unix.SIGKILL)
		signal = 0
	case signal == unix.SIGTRAP || signal == unix.SIGSTOP:
		signal = 0
	}
	_ = unix.PtraceCont(thread, int(signal))
}

// reached counts the call that a thread is about to make.
func (t *tracer) reached(thread int) bool {
	if t.Struck != "" {
		return false
	}
	call := pendingCall(thread)
	kind := call.kind(t.GitDir)
	if kind == ledgerAppend {
		t.Appended = call.size
	}
	if t.Writes[anyWrite]++; kind != anyWrite {
		t.Writes[kind]++
	}
	if t.N == 0 || t.Writes[t.Kind] != t.N {
		return false
	}
	t.Struck = call.name + " " + call.path
	return true
}

func (t *tracer) strike(thread int) {
	switch t.Blow {
	case killBefore:
		_ = unix.Kill(t.root, unix.SIGKILL)
		_ = unix.Kill(thread, unix.SIGKILL)
	case killAfter:
		_ = unix.PtraceSyscall(thread, 0)
	case killLater:
		root := must.Get(os.FindProcess(t.root)) // a handle, which cannot come to mean another process
		time.AfterFunc(t.Delay, func() { _ = root.Kill() })
		_ = unix.PtraceCont(thread, 0)
	case fillDisk:
		_ = os.WriteFile(t.Filler, make([]byte, diskBytes), 0o600) // it fails when its work is done
		_ = unix.PtraceCont(thread, 0)
	}
}

// execFiltered becomes the program, under a filter that stops it and its
// descendants at the watched calls only, so that all others run at full speed.
func execFiltered(program []string) error {
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for number := range watched() {
		filter = append(filter,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(number), Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_TRACE})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	prog := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(prog))); errno != 0 {
		return errno
	}
	return syscall.Exec(program[0], program, os.Environ())
}
