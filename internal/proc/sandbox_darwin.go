package proc

import (
	"fmt"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// DeniesExactly reports whether the sandbox can deny a path and leave all others as they were.
const DeniesExactly = true

const sandboxExec = "/usr/bin/sandbox-exec"

func (p program) forkConfined(fds []uintptr, attributes *syscall.SysProcAttr, sandbox Sandbox) (pid int, err error) {
	if !filepath.IsAbs(p.Path) {
		p.Path = filepath.Join(p.Dir, p.Path)
	}
	// sandbox-exec would report a missing program only as an exit status.
	if err := unix.Access(p.Path, unix.X_OK); err != nil {
		return 0, err
	}
	p.Args = slices.Concat([]string{sandboxExec}, sandbox.SeatbeltOptions(), []string{p.Path}, p.Args[1:])
	p.Path = sandboxExec
	if pid, err = p.fork(fds, attributes); err != nil {
		return 0, fmt.Errorf("%s: %w", sandboxExec, err)
	}
	return pid, nil
}
