package scripted

import (
	"fmt"
	"os"
)

// residentBytes is 0, which leaves the figure out, where /proc is not mounted.
func residentBytes() int64 {
	var size, resident int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &size, &resident)
	return resident * int64(os.Getpagesize())
}
