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

	"pawl/internal/gitid"
)

const (
	foldersPerScanner = 32
	// Fewer folders are as quickly scanned, and more would use up watches that the user's editor needs.
	fewestWatched, mostWatched = 8, 1000
)

// stillness is the moment at which the files were last known to match the index.
type stillness struct {
	// stamp is that moment by the file system's clock, in nanoseconds; 0 is unknown.
	stamp int64
	noted time.Time
	// watched is set if the pool's alarm covers the tree's folders, and whole once it is known that there are no others.
	watched, whole bool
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
	if folders := w.layout.folders; w.layout.tree == w.tree && len(folders) >= fewestWatched && len(folders) <= mostWatched {
		w.settled.watched = true
		w.pool.alarm.arm(w, append([]string{"."}, folders...))
	}
}

// stillSince reports whether nothing has changed since settle, as is usual
// after a check. It goes by the alarm, or by change times, which no program can
// set back, and spares two git processes. In any doubt it says no, and git looks.
func (w *Workspace) stillSince(ctx context.Context) bool {
	if w.pristine && w.settled.watched && w.pool.alarm.silent(w) {
		w.settled.whole = w.settled.whole || !w.hasStrayFolder(ctx, w.tree)
		return w.settled.whole
	}
	now, since := time.Now(), w.settled
	clockWentBack := now.Round(0).Sub(since.noted.Round(0)) < now.Sub(since.noted)-time.Millisecond
	if !w.pristine || since.stamp == 0 || clockWentBack {
		return false
	}
	current, err := w.layoutOf(ctx, w.tree)
	if err != nil || len(current.submodules) > 0 {
		return false
	}
	known := w.knownFolders(current)
	folders := append([]string{"."}, current.folders...)
	var scan errgroup.Group
	var moved atomic.Bool
	scan.SetLimit(runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(folders, foldersPerScanner) {
		scan.Go(func() error {
			for _, folder := range some {
				if moved.Load() || since.changedIn(w.Dir, folder, known) {
					moved.Store(true)
					break
				}
			}
			return nil
		})
	}
	return scan.Wait() == nil && !moved.Load()
}

func (w *Workspace) knownFolders(current layout) map[string]bool {
	known := map[string]bool{".git": true}
	for _, folder := range slices.Concat(current.folders, w.state.Placed) {
		known[path.Clean(folder)] = true
	}
	return known
}

// hasStrayFolder reports whether there is a folder that the tree lacks. Most builds leave none, which spares a git process.
func (w *Workspace) hasStrayFolder(ctx context.Context, tree gitid.Tree) bool {
	current, err := w.layoutOf(ctx, tree)
	known := w.knownFolders(current)
	return err != nil || slices.ContainsFunc(append([]string{"."}, current.folders...), func(folder string) bool {
		entries, _ := os.ReadDir(filepath.Join(w.Dir, folder)) // one that is missing holds nothing
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.IsDir() && !known[path.Join(folder, entry.Name())] })
	})
}

// changedIn looks at a folder and its entries. A sub-folder that the tree does
// not have counts as changed, since only git knows what in it is ignored.
func (s stillness) changedIn(top, name string, known map[string]bool) bool {
	folder, err := os.Open(filepath.Join(top, name))
	if err != nil {
		return true
	}
	defer func() { _ = folder.Close() }()
	entries, err := folder.Readdirnames(0)
	fd := int(folder.Fd())
	return err != nil || slices.ContainsFunc(append(entries, "."), func(entry string) bool {
		var stat unix.Stat_t
		if unix.Fstatat(fd, entry, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || stat.Ctim.Nano() >= s.stamp {
			return true
		}
		return entry != "." && stat.Mode&unix.S_IFMT == unix.S_IFDIR && !known[path.Join(name, entry)]
	})
}
