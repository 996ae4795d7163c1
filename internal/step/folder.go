package step

import (
	"path/filepath"
	"strings"

	"pawl/internal/config"
)

// relativeTo turns a path from the repository's root into a path from a folder. "" stays as it is.
func relativeTo(folder, name string) string {
	way, err := filepath.Rel(folder, name)
	if folder == "" || name == "" || err != nil {
		return name
	}
	return way
}

func allRelativeTo(folder string, names []string) (ways []string) {
	for _, name := range names {
		ways = append(ways, relativeTo(folder, name))
	}
	return ways
}

// withinProject keeps the paths that lie in the project's folder, and starts them there.
func (p *Performer) withinProject(names []string) (inside []string) {
	for _, name := range allRelativeTo(p.Config.Folder, names) {
		if !strings.HasPrefix(name, "../") {
			inside = append(inside, name)
		}
	}
	return inside
}

// inProjectFolders repeats globs for the project's folder and each one above it.
func (p *Performer) inProjectFolders(patterns []string) (all []string) {
	for _, folder := range p.Config.Folders() {
		all = append(all, config.GlobsIn(folder, patterns)...)
	}
	return all
}
