package workspace

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// inventory describes what copy and set-up left: for each placed path, everything in it by full name.
type inventory map[string]map[string]fileVersion

// fileVersion changes when a file is written. It leaves out the change time, which
// also moves when a package manager links the same file into another workspace.
type fileVersion struct {
	Mode           fs.FileMode
	Size, Modified int64
}

// walkPlaced visits a placed path and all that is in it, but for Python's bytecode, which any import may write.
func (w *Workspace) walkPlaced(placed string, visit func(name string, version fileVersion) error) error {
	top, found := w.locate(placed)
	if !found {
		return nil
	}
	return filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return visit(name, fileVersion{Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()})
		case isBytecodeCache(entry.Name()):
			return filepath.SkipDir
		}
		allowOwner(name, info.Mode())
		return visit(name, fileVersion{Mode: fs.ModeDir})
	})
}

func (w *Workspace) takeInventory() error {
	all := inventory{}
	for _, placed := range w.state.Placed {
		files := map[string]fileVersion{}
		err := w.walkPlaced(placed, func(name string, version fileVersion) error {
			files[name] = version
			return nil
		})
		if err != nil {
			return err
		}
		all[placed] = files
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(all); err != nil {
		return err
	}
	return renameio.WriteFile(w.record(inventoryFile), data.Bytes(), 0o600, renameio.WithTempDir(w.record("")))
}

// readInventory gives an empty one if there is none to be read. All that was placed then counts as changed.
func (w *Workspace) readInventory() inventory {
	var all inventory
	data, err := os.ReadFile(w.record(inventoryFile))
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&all) != nil {
		return nil
	}
	return all
}

// revertPlaced removes what was added inside some placed paths. One in which something was changed
// or deleted goes as a whole, for set-up to make again. It reports whether it spared a cache.
func (w *Workspace) revertPlaced(ctx context.Context, names []string, keep Keep) (spared bool, err error) {
	if len(names) == 0 {
		return false, nil
	}
	all := w.readInventory()
	var changed, added []string
	for _, placed := range names {
		files, known := all[placed]
		extra, intact := w.compare(placed, files)
		switch {
		case keep == KeepCaches && isCache(filepath.Join(w.Dir, placed)):
			spared = spared || !intact || len(extra) > 0
		case known && intact:
			added = append(added, extra...)
		default:
			changed = append(changed, placed)
		}
	}
	for _, name := range added {
		if err := removeAll(name); err != nil {
			return false, err
		}
	}
	if len(changed) == 0 && len(added) > 0 {
		return spared, w.Restore(ctx) // a tracked file may have been among them
	}
	return spared, w.removePlaced(ctx, changed)
}

// compare gives what is new in a placed path, and whether all the rest is as files describes it.
func (w *Workspace) compare(placed string, files map[string]fileVersion) (extra []string, intact bool) {
	same := 0
	err := w.walkPlaced(placed, func(name string, version fileVersion) error {
		was, known := files[name]
		if !known {
			extra = append(extra, name)
		} else if was == version {
			same++
		}
		if !known && version.Mode.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
	return extra, err == nil && same == len(files)
}

// removePlaced removes some of the placed paths, and so makes set-up due.
func (w *Workspace) removePlaced(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	if err := w.forgetSetup(); err != nil {
		return err
	}
	gone := map[string]bool{}
	for _, name := range names {
		gone[name] = true
		full, found := w.locate(name)
		if !found {
			continue
		}
		if err := removeCheckout(full); err != nil {
			return err
		}
	}
	w.state.Placed = slices.DeleteFunc(w.state.Placed, func(name string) bool { return gone[name] })
	// A tracked file may have been among them.
	return errors.Join(w.save(), w.Restore(ctx))
}
