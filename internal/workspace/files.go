package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// realPath resolves the links in as much of an absolute path as exists.
func realPath(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

// isFolder does not follow a link.
func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// allowOwner lets the owner change a folder or read a file. A failure shows in the call that needed the right.
func allowOwner(name string, mode fs.FileMode) {
	needed := fs.FileMode(0o400)
	if mode.IsDir() {
		needed = 0o700
	}
	if (mode.IsDir() || mode.IsRegular()) && mode&needed != needed {
		_ = os.Chmod(name, mode|needed)
	}
}

// allowOwnerAll applies allowOwner to everything under top.
func allowOwnerAll(top string) {
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				allowOwner(name, info.Mode())
			}
		}
		return nil
	})
}

// removeAll also removes read-only folders.
func removeAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	allowOwnerAll(name)
	return os.RemoveAll(name)
}

// removersAtOnce overlaps the waits for the disk, which are most of what removing a checkout takes.
const removersAtOnce = 8

// removeCheckout is removeAll for a folder of very many files.
func removeCheckout(top string) error {
	var removers errgroup.Group
	removers.SetLimit(removersAtOnce)
	var removeFiles func(dir string)
	removeFiles = func(dir string) {
		entries, _ := os.ReadDir(dir) // what is left here, removeAll reports
		for _, entry := range entries {
			if name := filepath.Join(dir, entry.Name()); !entry.IsDir() {
				_ = os.Remove(name)
			} else if !removers.TryGo(func() error { removeFiles(name); return nil }) {
				removeFiles(name)
			}
		}
	}
	if isFolder(top) {
		removeFiles(top)
	}
	return errors.Join(removers.Wait(), removeAll(top))
}

// ensureFolder makes name a real, writable folder, replacing whatever else is there.
func ensureFolder(name string) error {
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		allowOwner(name, info.Mode())
		return nil
	}
	if err := removeAll(name); err != nil {
		return err
	}
	return os.MkdirAll(name, 0o700)
}

func emptyFolder(dir string) error {
	if err := ensureFolder(dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, removeAll(filepath.Join(dir, entry.Name())))
	}
	return err
}

// readOptional reads a file that need not exist.
func readOptional(name string) (string, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}

// copyFile makes a new file under root with the content, mode and time of source.
func copyFile(root *os.Root, name, source string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close(), root.Chtimes(name, info.ModTime(), info.ModTime()))
}

func syncFolder(name string) error {
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// exists does not follow a link.
func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// locate gives the full name of a path of the workspace. One that lies behind a link,
// and so perhaps outside the workspace, is not found.
func (w *Workspace) locate(name string) (full string, found bool) {
	full = filepath.Join(w.Dir, name)
	parent := filepath.Dir(full)
	return full, exists(full) && realPath(parent) == parent
}
