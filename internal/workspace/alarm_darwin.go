package workspace

// alarm hears nothing on macOS, where the files are looked at instead.
type alarm struct{}

func (*alarm) arm(*Workspace, []string) {}
func (*alarm) silent(*Workspace) bool   { return false }
func (*alarm) close()                   {}
