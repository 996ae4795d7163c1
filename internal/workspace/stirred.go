package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Fewer folders are scanned sooner than the kernel lets go of their watches.
const fewestWatched = 8

// stirred lists the folders of a layout, parents first, that may no longer be
// as a checkout left them. The others hold the same names as then, and no stray.
func (w *Workspace) stirred(current layout) []string {
	quiet := w.pool.alarm.quiet(w)
	if len(quiet) == 0 {
		return current.folders
	}
	for folder := range w.inodes {
		if !current.has(folder) {
			// What is left of it is a stray.
			delete(quiet, path.Dir(folder))
		}
	}
	var stirred []string
	// A watch goes with its folder, so those under one that was replaced are watching elsewhere.
	replaced := map[string]bool{}
	for _, folder := range current.folders {
		if len(replaced) > 0 && replaced[path.Dir(folder)] || !quiet[folder] && w.inodes[folder] != w.inodeOf(folder) {
			replaced[folder] = true
		}
		if replaced[folder] || !quiet[folder] {
			stirred = append(stirred, folder)
		}
	}
	return stirred
}

// inodeOf is 0 for a folder that is missing.
func (w *Workspace) inodeOf(folder string) uint64 {
	var stat unix.Stat_t
	_ = unix.Lstat(filepath.Join(w.Dir, folder), &stat)
	return stat.Ino
}

// watch arms the folders that were stirred, once they match the index again.
// One that holds a stray stays stirred, as nothing is heard from in there.
func (w *Workspace) watch(current layout) {
	if len(current.folders) < fewestWatched && len(w.inodes) == 0 {
		return
	}
	alarm, stirred := &w.pool.alarm, w.stirred(current)
	for folder := range w.inodes {
		if !current.has(folder) {
			delete(w.inodes, folder)
			alarm.disarm(w, folder)
		}
	}
	for _, folder := range stirred {
		w.inodes[folder] = w.inodeOf(folder)
		if alarm.arm(w, folder) && w.holdsStray(current, folder) {
			alarm.disarm(w, folder)
		}
	}
}

// isStray reports whether a folder is neither the tree's nor pawl's. Only git knows what in it is ignored.
func (w *Workspace) isStray(current layout, folder string) bool {
	return folder != ".git" && !current.has(folder) && !w.isPlaced(folder)
}

func (w *Workspace) holdsStray(current layout, folder string) bool {
	entries, _ := os.ReadDir(filepath.Join(w.Dir, folder)) // one that is missing holds nothing
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() && w.isStray(current, path.Join(folder, entry.Name()))
	})
}
