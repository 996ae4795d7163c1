package workspace

// Shed lets other pools take the workspaces that are idle.
func (p *Pool) Shed() {
	for _, w := range p.takeIdle() {
		p.disown(w)
	}
}
