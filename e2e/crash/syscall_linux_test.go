package crash_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// writeKind sorts the calls that change what a resumed run will find.
type writeKind string

const (
	ledgerAppend   writeKind = "ledger"
	receiptWrite   writeKind = "receipt"   // receipts and agents' stored answers
	objectWrite    writeKind = "object"    // a git object takes its name
	refWrite       writeKind = "ref"       // a ref is moved or deleted
	workspaceWrite writeKind = "workspace" // a workspace's index, state or hold
	anyWrite       writeKind = "any"       // any watched call, of any process, on any file or pipe
)

var writeKinds = []writeKind{ledgerAppend, receiptWrite, objectWrite, refWrite, workspaceWrite}

const absent = -1

// signature says which of a call's arguments name the file that it changes.
type signature struct {
	name     string
	fd, path int
}

var watched = sync.OnceValue(func() map[uint64]signature {
	calls := map[uint64]signature{
		unix.SYS_WRITE: {"write", 0, absent}, unix.SYS_RENAMEAT2: {"rename", 2, 3},
		unix.SYS_LINKAT: {"link", 2, 3}, unix.SYS_UNLINKAT: {"unlink", 0, 1},
	}
	// Not every architecture has these, so they have no portable names.
	switch runtime.GOARCH {
	case "amd64":
		calls[82], calls[86], calls[87] = signature{"rename", absent, 1}, signature{"link", absent, 1}, signature{"unlink", absent, 0}
		calls[264] = calls[unix.SYS_RENAMEAT2]
	case "arm64":
		calls[38] = calls[unix.SYS_RENAMEAT2]
	}
	return calls
})

type call struct {
	name, path string
	size       int64
}

// pendingCall describes the call at which a thread is stopped.
func pendingCall(thread int) call {
	var info struct { // struct ptrace_syscall_info
		_      [3]uint64
		number uint64
		args   [6]uint64
	}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 {
		return call{name: "a call of a dying process"}
	}
	sig := watched()[info.number]
	found := call{name: sig.name, size: int64(info.args[2])}
	if sig.path != absent {
		found.path = stringAt(thread, uintptr(info.args[sig.path]))
	}
	if !filepath.IsAbs(found.path) {
		link := "cwd"
		if sig.fd != absent && int32(info.args[sig.fd]) != unix.AT_FDCWD {
			link = fmt.Sprint("fd/", int32(info.args[sig.fd]))
		}
		start, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", thread, link))
		found.path = filepath.Join(start, found.path)
	}
	return found
}

func stringAt(thread int, address uintptr) string {
	text := make([]byte, 512)
	local := unix.Iovec{Base: &text[0]}
	local.SetLen(len(text))
	// The read may run off the mapping, after the string.
	_, _ = unix.ProcessVMReadv(thread, []unix.Iovec{local}, []unix.RemoteIovec{{Base: address, Len: len(text)}}, 0)
	return unix.ByteSliceToString(text)
}

func (c call) kind(gitDir string) writeKind {
	name, inside := strings.CutPrefix(c.path, gitDir+"/")
	under := func(folder string) bool { return strings.HasPrefix(name, folder) }
	switch {
	case !inside, c.name == "write" && c.size == 0:
	case c.name == "write" && filepath.Base(name) == "ledger.ndjson":
		return ledgerAppend
	case under("pawl/workspaces/") && (c.name == "rename" || c.name == "write" && filepath.Base(name) == "hold"):
		return workspaceWrite
	case c.name == "write": // to a temporary or lock file, which counts when it takes its name
	case under("refs/") || under("packed-refs") || under("reftable/"):
		return refWrite
	case c.name == "unlink":
	case under("objects/"):
		return objectWrite
	case under("pawl/runs/"):
		return receiptWrite
	}
	return anyWrite
}
