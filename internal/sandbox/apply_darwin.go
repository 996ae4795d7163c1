package sandbox

// DeniesExactly reports whether the sandbox can deny a path and leave all others as they were.
const DeniesExactly = true

// Apply gives the wrapper that must stand before a command's arguments to confine it.
func (r Rules) Apply() (wrapper []string, err error) {
	return append([]string{"/usr/bin/sandbox-exec"}, r.SeatbeltOptions()...), nil
}
