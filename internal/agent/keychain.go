package agent

import "path/filepath"

// Keychains is where macOS keeps the user's logins. An agent whose login is there must write it to refresh that.
func (s Spec) Keychains() string { return filepath.Join(s.Getenv("HOME"), "Library", "Keychains") }
