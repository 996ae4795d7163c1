package step

import (
	"fmt"
	"syscall"
)

// nearlyFull is the free space below which a failure is put down to the disk.
const nearlyFull = 1 << 20

// diskFull gives an error if dir's disk has no room. It keeps a check or an
// agent that failed for that reason from using a rung.
func diskFull(dir string) error {
	if free, err := FreeBytes(dir); err == nil && free < nearlyFull {
		return fmt.Errorf("%s: %w", dir, syscall.ENOSPC)
	}
	return nil
}

// FreeBytes is the room left on dir's disk.
func FreeBytes(dir string) (uint64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}
