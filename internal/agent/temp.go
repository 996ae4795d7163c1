package agent

import (
	"os"
	"path/filepath"

	"github.com/google/uuid"
)

// TempFiles are the files that pawl hands to an agent for one call.
type TempFiles struct {
	// Dir is the call's temp folder.
	Dir   string
	paths []string
}

// Write makes a file whose name ends in suffix, and gives its path. The name is
// new, so that no link that an agent left is followed.
func (f *TempFiles) Write(suffix string, content []byte) (string, error) {
	path := filepath.Join(f.Dir, uuid.NewString()+"-"+suffix)
	f.paths = append(f.paths, path)
	return path, os.WriteFile(path, content, 0o600)
}

// Remove deletes them.
func (f *TempFiles) Remove() {
	for _, path := range f.paths {
		_ = os.Remove(path)
	}
}
