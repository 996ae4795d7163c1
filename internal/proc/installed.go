package proc

// Installed reports whether a program is on pawl's own PATH.
func Installed(name string) bool {
	_, err := LookPath(name)
	return err == nil
}
