// Package demo holds the scratch repository that `pawl demo` runs in: a small
// project in POSIX sh, its plan, and the fixture of the scripted agent.
package demo

import (
	"embed"
	"io/fs"
)

//go:embed all:repo
var embedded embed.FS

// Files gives the repository's files, from its root. None needs to be executable.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "repo") // fails only for a malformed name
	return files
}
