package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A census is a file in which a reaper lists its command's processes, a pid and
// a time of birth on each line, so that they can be found if it is killed. Only
// macOS needs one: it hides the environment of its own programs, and with it the marker.

func censusDir(lockPath string) string { return lockPath + ".census" }

func censusPath(lockPath string, id commandID) string {
	return filepath.Join(censusDir(lockPath), fmt.Sprint(id))
}

// readCensus returns the processes that were last listed for a command, or for anyCommand.
func readCensus(lockPath string, id commandID) (listed []identity) {
	files, _ := os.ReadDir(censusDir(lockPath)) // without a census, the marker has to do
	for _, file := range files {
		path := filepath.Join(censusDir(lockPath), file.Name())
		if id != anyCommand && path != censusPath(lockPath, id) {
			continue
		}
		text, _ := os.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			var p identity
			if _, err := fmt.Sscan(line, &p.pid, &p.born); err == nil {
				listed = append(listed, p)
			}
		}
	}
	return listed
}
