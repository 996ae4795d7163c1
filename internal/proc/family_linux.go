package proc

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// censusInterval is 0 because a subreaper cannot lose track of a descendant.
const censusInterval time.Duration = 0

// family finds a command's orphans. On Linux they are the reaper's other children.
type family struct{}

// newFamily makes this process a subreaper: the new parent of each descendant that loses its own.
func newFamily(job) (*family, error) {
	_ = os.WriteFile("/proc/self/comm", []byte(reaperName), 0) // else ps shows it as "exe"
	return &family{}, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

func (*family) orphans(root int, rootEnded bool) []int {
	return slices.DeleteFunc(childrenOf(os.Getpid()), func(pid int) bool { return pid == root && !rootEnded })
}
