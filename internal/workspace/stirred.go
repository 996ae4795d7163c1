package workspace

import (
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Fewer folders are scanned sooner than the kernel lets go of their watches.
const fewestWatched = 8

// watchedFolder is a folder as it was when it was last armed.
type watchedFolder struct {
	inode  uint64
	strays []string
}

// stirred lists the folders of a layout, parents first, that may no longer be
// as a checkout left them. The others hold the same names as then.
func (w *Workspace) stirred(current layout) []string {
	quiet := w.pool.alarm.quiet(w)
	if len(quiet) == 0 {
		return current.folders
	}
	for folder := range w.watched {
		if !current.has(folder) {
			// What is left of it is a stray.
			delete(quiet, path.Dir(folder))
		}
	}
	var stirred []string
	// A watch goes with its folder, so those under one that was replaced are watching elsewhere.
	replaced := map[string]bool{}
	for _, folder := range current.folders {
		if len(replaced) > 0 && replaced[path.Dir(folder)] || !quiet[folder] && w.watched[folder].inode != w.inodeOf(folder) {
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
func (w *Workspace) watch(current layout) {
	if len(current.folders) < fewestWatched && len(w.watched) == 0 {
		return
	}
	alarm, stirred := &w.pool.alarm, w.stirred(current)
	for folder := range w.watched {
		if !current.has(folder) {
			delete(w.watched, folder)
			alarm.disarm(w, folder)
		}
	}
	for _, folder := range stirred {
		found := watchedFolder{inode: w.inodeOf(folder)}
		if alarm.arm(w, folder) {
			found.strays = w.straysIn(current, folder)
		}
		w.watched[folder] = found
	}
}
