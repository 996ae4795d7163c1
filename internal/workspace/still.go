package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// stillness is the moment at which the files were last known to match the index.
type stillness struct {
	// stamp is that moment by the file system's clock, in nanoseconds; 0 is unknown.
	stamp int64
	noted time.Time
}

// settle notes that the files match the index now.
func (w *Workspace) settle() {
	w.settled = stillness{}
	var stat unix.Stat_t
	// The second time gives a finer stamp where the kernel has one.
	for range 2 {
		if w.running.Load() > 0 || os.Chmod(w.state.Home, 0o700) != nil || unix.Stat(w.state.Home, &stat) != nil {
			return
		}
	}
	w.settled = stillness{stamp: stat.Ctim.Nano(), noted: time.Now()}
}

// stillSince reports whether nothing has changed since settle, as is usual
// after a check. It goes by change times, which no program can set back, and
// spares two git processes. In any doubt it says no, and git looks.
func (w *Workspace) stillSince(ctx context.Context) bool {
	now, since := time.Now(), w.settled
	clockWentBack := now.Round(0).Sub(since.noted.Round(0)) < now.Sub(since.noted)-time.Millisecond
	if !w.pristine || since.stamp == 0 || clockWentBack {
		return false
	}
	current, err := w.layoutOf(ctx, w.tree)
	if err != nil || len(current.submodules) > 0 {
		return false
	}
	folders := append([]string{"."}, current.folders...)
	// A file that came or went shows in its folder, and there are far fewer of those.
	return !slices.ContainsFunc(folders, func(folder string) bool { return since.changed(unix.AT_FDCWD, filepath.Join(w.Dir, folder)) }) &&
		!slices.ContainsFunc(folders, func(folder string) bool { return since.changedIn(filepath.Join(w.Dir, folder)) })
}

func (s stillness) changed(folder int, name string) bool {
	var stat unix.Stat_t
	return unix.Fstatat(folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || stat.Ctim.Nano() >= s.stamp
}

func (s stillness) changedIn(path string) bool {
	folder, err := os.Open(path)
	if err != nil {
		return true
	}
	defer func() { _ = folder.Close() }()
	names, err := folder.Readdirnames(0)
	fd := int(folder.Fd())
	return err != nil || slices.ContainsFunc(names, func(name string) bool { return s.changed(fd, name) })
}
