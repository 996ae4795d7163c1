package scripted

import "syscall"

// residentBytes is the peak so far: the present figure needs cgo on macOS.
func residentBytes() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // 0 leaves the figure out
	return usage.Maxrss
}
