package ledger

import (
	"io/fs"
	"os"
	"path/filepath"
)

// SupervisorLocks gives the SupervisorLock of each branch, and the like of each worker of a fleet.
func (s Store) SupervisorLocks() []string {
	var paths []string
	for _, pattern := range []string{"locks/*" + supervisorSuffix, "workers/*/" + WorkerSupervisorLock} {
		names, _ := fs.Glob(os.DirFS(s.Dir), pattern) // the pattern is valid
		for _, name := range names {
			paths = append(paths, filepath.Join(s.Dir, name))
		}
	}
	return paths
}
