// Package caches knows where tools keep what they can fetch or build again, so that
// a sandbox can let them write there.
package caches

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"pawl/internal/proc"
	"pawl/internal/sandbox"
)

// Rules gives what every command of a run may write: the paths that the
// user has granted, tools' caches, harmless devices and the shared temp folders,
// but no program or setting that lies among the caches. It leaves out a cache or
// temp folder that overlaps a protected path or holds the home folder.
func Rules(protected, granted []string) sandbox.Rules {
	return thisMachine(runtime.GOOS).rules(sandbox.ResolveAll(protected), sandbox.ResolveAll(granted))
}

func (m machine) rules(protected, granted []string) sandbox.Rules {
	toolCaches := m.provide(m.toolCaches(), protected)
	mixed := m.provide(m.mixedFolders(), protected)
	scratch := m.provide(m.scratchPlaces(), protected)
	rules := sandbox.Rules{Writable: slices.Concat(granted, toolCaches, mixed, scratch)}
	for _, path := range sandbox.ResolveAll(slices.Concat(m.toolHomes(), m.installations(mixed))) {
		// What a tool keeps in its own cache, it fetches again when it is gone.
		mayChange := sandbox.WithinAny(path, toolCaches) || sandbox.WithinAny(path, granted)
		if sandbox.WithinAny(path, mixed) && !mayChange && exists(path) {
			rules.ReadOnly = append(rules.ReadOnly, path)
		}
	}
	slices.Sort(rules.ReadOnly)
	rules.ReadOnly = slices.Compact(rules.ReadOnly)
	return rules
}

// provide returns the caches' paths that are safe to grant, resolved. It creates
// those of the tools on PATH, since a confined tool could not.
func (m machine) provide(caches []cache, protected []string) []string {
	var provided []string
	for _, c := range caches {
		inUse := slices.ContainsFunc(c.tools, proc.Installed)
		for _, listed := range slices.Concat(c.dirs, c.files) {
			if !filepath.IsAbs(listed) {
				continue // from a variable that is not set
			}
			path := sandbox.Resolve(listed)
			holdsHome := m.home != "" && sandbox.Within(sandbox.Resolve(m.home), path)
			if holdsHome || sandbox.Exposes(path, protected) {
				continue
			}
			// What cannot be made is left out below.
			if inUse && slices.Contains(c.files, listed) {
				_ = touch(path)
			} else if inUse {
				_ = os.MkdirAll(path, 0o700)
			}
			if exists(path) && !slices.Contains(provided, path) {
				provided = append(provided, path)
			}
		}
	}
	return provided
}

// installations returns what holds the programs on PATH that lie in one of the
// folders: a program's folder, or for a bin folder the one above, which has its
// libraries. It never returns one of the folders themselves.
func (m machine) installations(folders []string) []string {
	var found []string
	for _, program := range m.programs() {
		if !sandbox.WithinAny(program, folders) {
			continue
		}
		dir := filepath.Dir(program)
		above := filepath.Dir(dir)
		isBin := slices.Contains([]string{"bin", ".bin"}, filepath.Base(dir))
		switch {
		case slices.Contains(folders, dir):
			found = append(found, program)
		case isBin && !slices.Contains(folders, above):
			found = append(found, above)
		default:
			found = append(found, dir)
		}
	}
	return found
}

// programs returns the real paths of the programs on PATH that the user installed.
func (m machine) programs() []string {
	var programs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		dir = sandbox.Resolve(dir)
		if !sandbox.WithinAny(dir, sandbox.ResolveAll([]string{m.home, m.cache, m.xdgCache})) {
			continue
		}
		entries, _ := os.ReadDir(dir) // what cannot be listed offers no program
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			programs = append(programs, path)
			if entry.Type() == fs.ModeSymlink {
				programs = append(programs, sandbox.Resolve(path))
			}
		}
	}
	return programs
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// touch makes an empty file and its folders, unless it exists.
func touch(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
