package step

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// fileState is what a path holds. The zero value is nothing.
type fileState struct {
	// mode is fs.ModeSymlink for a link, whose content is its target.
	mode    fs.FileMode
	content string
}

// The modes of a fileState that is no link.
const (
	plainFile      fs.FileMode = 0o644
	executableFile fs.FileMode = 0o755
)

func (f fileState) absent() bool { return f.mode == 0 }

func regularFile(mode fs.FileMode, content []byte) fileState {
	if mode&0o100 != 0 {
		return fileState{executableFile, string(content)}
	}
	return fileState{plainFile, string(content)}
}

// overlay changes some files of a workspace for a while.
type overlay struct {
	root *os.Root
	// placed holds the files that were changed, and displaced what they held before.
	placed, displaced map[string]fileState
}

// placeOverlay makes the files hold what is wanted. The caller closes root.
func placeOverlay(root *os.Root, wanted map[string]fileState) (*overlay, error) {
	o := &overlay{root: root, placed: map[string]fileState{}, displaced: map[string]fileState{}}
	for name, want := range wanted {
		found, err := o.read(name)
		if err != nil {
			return o, err
		}
		if found != want {
			o.placed[name], o.displaced[name] = want, found
		}
	}
	return o, o.write(o.placed)
}

// lift puts back what the chosen files held before.
func (o *overlay) lift(chosen func(name string) bool) error {
	back := maps.Clone(o.displaced)
	maps.DeleteFunc(back, func(name string, _ fileState) bool { return !chosen(name) })
	return o.write(back)
}

// untouched reports whether a file still holds what was placed there.
func (o *overlay) untouched(name string) bool {
	found, err := o.read(name)
	return err == nil && found == o.placed[name]
}

// read gives what a path holds. A folder, or a path behind a link, counts as absent.
func (o *overlay) read(name string) (fileState, error) {
	if o.obstructed(name) {
		return fileState{}, nil
	}
	info, err := o.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fileState{}, nil
	case err != nil:
		return fileState{}, err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := o.root.Readlink(name)
		return fileState{fs.ModeSymlink, target}, err
	case info.Mode().IsRegular():
		content, err := o.root.ReadFile(name)
		return regularFile(info.Mode(), content), err
	}
	return fileState{}, nil
}

// obstructed reports whether a file or a link stands where one of the path's folders would.
func (o *overlay) obstructed(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := o.root.Lstat(dir); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// write removes first, so that a folder can take the place of a file.
func (o *overlay) write(files map[string]fileState) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if o.obstructed(name) {
			continue
		}
		if err := o.root.RemoveAll(name); err != nil {
			return err
		}
	}
	for _, name := range names {
		if files[name].absent() || o.obstructed(name) {
			continue
		}
		if err := o.create(name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (o *overlay) create(name string, file fileState) error {
	if err := o.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if file.mode == fs.ModeSymlink {
		return o.root.Symlink(file.content, name)
	}
	return o.root.WriteFile(name, []byte(file.content), file.mode)
}
