package step

import (
	"fmt"
	"syscall"

	"pawl/internal/event"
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

// BlameDisk puts an unexplained error down to the disk, if one of the folders
// has no room. git does not always say why it could not write.
func BlameDisk(err error, dirs ...string) error {
	if Classify(err).Code != event.CodeInternal {
		return err
	}
	for _, dir := range dirs {
		if full := diskFull(dir); full != nil {
			return fmt.Errorf("%w (%w)", full, err)
		}
	}
	return err
}

// FreeBytes is the room left on dir's disk.
func FreeBytes(dir string) (uint64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}
