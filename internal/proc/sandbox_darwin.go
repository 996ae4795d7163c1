package proc

import (
	"fmt"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// baseProfile allows terminals and open descriptors, whose names are not known ahead.
const baseProfile = `(version 1)(allow default)(deny file-write*)
(allow file-write* (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd"))
`

// forkConfined passes paths as parameters, so that none is read as profile text.
func (p program) forkConfined(fds []uintptr, attributes *syscall.SysProcAttr, writable []string) (pid int, err error) {
	if !filepath.IsAbs(p.Path) {
		p.Path = filepath.Join(p.Dir, p.Path)
	}
	// sandbox-exec would report a missing program only as an exit status.
	if err := unix.Access(p.Path, unix.X_OK); err != nil {
		return 0, err
	}
	args, profile := []string{sandboxExec}, baseProfile
	for i, path := range writable {
		args = append(args, "-D", fmt.Sprintf("W%d=%s", i, resolve(path)))
		profile += fmt.Sprintf("(allow file-write* (subpath (param \"W%d\")))\n", i)
	}
	p.Path, p.Args = sandboxExec, append(append(args, "-p", profile, p.Path), p.Args[1:]...)
	if pid, err = p.fork(fds, attributes); err != nil {
		return 0, fmt.Errorf("%s: %w", sandboxExec, err)
	}
	return pid, nil
}
