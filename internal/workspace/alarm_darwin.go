package workspace

// alarm hears nothing on macOS, where the files are looked at instead.
type alarm struct{}

func (*alarm) arm(*Workspace, string) bool      { return false }
func (*alarm) disarm(*Workspace, string)        {}
func (*alarm) quiet(*Workspace) map[string]bool { return nil }
func (*alarm) close()                           {}
