package proc

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// SharedSandbox gives what every command of a run may write: the paths that the
// user has granted, tools' caches, harmless devices and the shared temp folders,
// but no program or setting that lies among the caches. It leaves out a cache or
// temp folder that overlaps a protected path or holds the home folder.
func SharedSandbox(protected, granted []string) Sandbox {
	return thisMachine(runtime.GOOS).sharedSandbox(resolveAll(protected), resolveAll(granted))
}

func (m machine) sharedSandbox(protected, granted []string) Sandbox {
	toolCaches := m.provide(m.toolCaches(), protected)
	mixed := m.provide(m.mixedFolders(), protected)
	sandbox := Sandbox{Writable: slices.Concat(granted, toolCaches, mixed, m.provide(m.scratchPlaces(), protected))}
	for _, path := range resolveAll(slices.Concat(m.toolHomes(), m.installations(mixed))) {
		// What a tool keeps in its own cache, it fetches again when it is gone.
		if withinAny(path, mixed) && !withinAny(path, toolCaches) && !withinAny(path, granted) && exists(path) {
			sandbox.ReadOnly = append(sandbox.ReadOnly, path)
		}
	}
	slices.Sort(sandbox.ReadOnly)
	sandbox.ReadOnly = slices.Compact(sandbox.ReadOnly)
	return sandbox
}

// provide returns the caches' paths that are safe to grant, resolved. It creates
// those of the tools on PATH, since a confined tool could not.
func (m machine) provide(caches []cache, protected []string) []string {
	var provided []string
	for _, c := range caches {
		inUse := slices.ContainsFunc(c.tools, installed)
		for _, listed := range slices.Concat(c.dirs, c.files) {
			if !filepath.IsAbs(listed) {
				continue // from a variable that is not set
			}
			path := Resolve(listed)
			if overlaps(path, protected) || m.home != "" && Within(Resolve(m.home), path) {
				continue
			}
			// What cannot be made is left out below.
			if inUse && slices.Contains(c.files, listed) {
				_ = create(path)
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
		if !withinAny(program, folders) {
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
		dir = Resolve(dir)
		if !withinAny(dir, resolveAll([]string{m.home, m.cache, m.xdgCache})) {
			continue
		}
		entries, _ := os.ReadDir(dir) // what cannot be listed offers no program
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			programs = append(programs, path)
			if entry.Type() == fs.ModeSymlink {
				programs = append(programs, Resolve(path))
			}
		}
	}
	return programs
}

// Exposes reports whether granting path lets a command write in a protected one.
func Exposes(path string, protected []string) bool {
	return overlaps(Resolve(path), resolveAll(protected))
}

func overlaps(path string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return Within(path, other) || Within(other, path) })
}

func installed(tool string) bool {
	_, err := LookPath(tool)
	return err == nil
}
