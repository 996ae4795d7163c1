package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const foldersPerScanner = 32

// stillness is the moment at which the files were last known to match the index.
type stillness struct {
	// stamp is that moment by the file system's clock, in nanoseconds; 0 is unknown.
	stamp int64
	noted time.Time
	// straysIgnored, once it is known, stays true for as long as nothing changes.
	straysIgnored bool
}

// holds reports whether change times can be held against the stamp, which they cannot once the clock was set back.
func (s stillness) holds() bool {
	now := time.Now()
	return s.stamp != 0 && now.Round(0).Sub(s.noted.Round(0)) >= now.Sub(s.noted)-time.Millisecond
}

// covers reports whether the named files and folders under top were all last changed before the stamp.
func (s stillness) covers(top string, names []string) bool {
	return s.holds() && !slices.ContainsFunc(names, func(name string) bool {
		var stat unix.Stat_t
		return unix.Lstat(filepath.Join(top, name), &stat) != nil || stat.Ctim.Nano() >= s.stamp
	})
}

// settle notes that the files match the index now.
func (w *Workspace) settle(current layout) {
	w.settled = stillness{}
	var stat unix.Stat_t
	// The second time gives a finer stamp where the kernel has one.
	for range 2 {
		if w.running.Load() > 0 || os.Chmod(w.state.Home, 0o700) != nil || unix.Stat(w.state.Home, &stat) != nil {
			return
		}
	}
	w.settled = stillness{stamp: stat.Ctim.Nano(), noted: time.Now()}
	w.watch(current)
}

// stillSince reports whether nothing has changed since settle, as is usual
// after a check. It goes by the alarm, or by change times, which no program can
// set back, and spares two git processes. In any doubt it says no, and git looks.
func (w *Workspace) stillSince(ctx context.Context) bool {
	if !w.pristine || !w.settled.holds() {
		return false
	}
	current, err := w.layoutOf(ctx, w.tree)
	if err != nil || len(current.submodules) > 0 {
		return false
	}
	// A write in one folder may have changed a file in another, through a hard link.
	if len(w.stirred(current)) > 0 && w.anyChanged(current) {
		return false
	}
	w.settled.straysIgnored = w.settled.straysIgnored || w.straysAreIgnored(ctx, current)
	return w.settled.straysIgnored
}

func (w *Workspace) anyChanged(current layout) bool {
	var scan errgroup.Group
	var moved atomic.Bool
	scan.SetLimit(runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(current.folders, foldersPerScanner) {
		scan.Go(func() error {
			for _, folder := range some {
				if moved.Load() || w.changedIn(current, folder) {
					moved.Store(true)
					break
				}
			}
			return nil
		})
	}
	return scan.Wait() != nil || moved.Load()
}

// changedIn looks at a folder and its entries, strays aside.
func (w *Workspace) changedIn(current layout, name string) bool {
	folder, err := os.Open(filepath.Join(w.Dir, name))
	if err != nil {
		return true
	}
	defer func() { _ = folder.Close() }()
	entries, err := folder.Readdirnames(0)
	fd := int(folder.Fd())
	return err != nil || slices.ContainsFunc(append(entries, "."), func(entry string) bool {
		var stat unix.Stat_t
		if unix.Fstatat(fd, entry, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
			return true
		}
		isStray := stat.Mode&unix.S_IFMT == unix.S_IFDIR && w.isStray(current, path.Join(name, entry))
		return !isStray && stat.Ctim.Nano() >= w.settled.stamp
	})
}
