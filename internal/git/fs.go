package git

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"pawl/internal/gitid"
)

// FS shows a tree as files. It is a ReadFileFS, ReadDirFS and StatFS. Symbolic
// links are not followed: one reads as its target's name. A submodule is an empty folder.
func (r *Repo) FS(ctx context.Context, tree gitid.Tree) fs.FS {
	return &treeFS{ctx: ctx, repo: r, tree: tree, folders: map[string]folder{}}
}

// folder holds the entries of one folder by name.
type folder map[string]Entry

type treeFS struct {
	ctx  context.Context
	repo *Repo
	tree gitid.Tree

	mu sync.Mutex
	// folders are those that have been listed, by path. An entry never changes once it is there.
	folders map[string]folder
}

// folder gives a folder's entries, which are none if there is no such folder. If git has to be asked, the listing goes
// as deep as levels says.
func (t *treeFS) folder(name string, levels depth) (folder, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if listed, ok := t.folders[name]; ok {
		return listed, nil
	}
	var within []string
	prefix := ""
	if name != "." {
		prefix = name + "/"
		within = []string{prefix}
	}
	entries, err := t.repo.list(t.ctx, t.tree, levels, within...)
	if err != nil {
		return nil, err
	}
	listed := map[string]folder{name: {}}
	for file, entry := range entries {
		if !strings.HasPrefix(file, prefix) {
			continue // a folder on the way there
		}
		parent := path.Dir(file)
		if listed[parent] == nil {
			listed[parent] = folder{}
		}
		listed[parent][path.Base(file)] = entry
	}
	maps.Copy(t.folders, listed)
	return listed[name], nil
}

func (t *treeFS) locate(op, name string) (*fileInfo, error) {
	switch {
	case !fs.ValidPath(name):
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	case name == ".":
		return &fileInfo{fsys: t, path: name, entry: Entry{Mode: ModeDir}}, nil
	case !storable(name):
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
	}
	siblings, err := t.folder(path.Dir(name), oneLevel)
	entry := siblings[path.Base(name)]
	if err == nil && entry.IsZero() {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return &fileInfo{fsys: t, path: name, entry: entry}, nil
}

// Stat describes a path without reading its content.
func (t *treeFS) Stat(name string) (fs.FileInfo, error) {
	file, err := t.locate("stat", name)
	if err != nil {
		return nil, err
	}
	return file.Info()
}

// ReadFile returns a file's content.
func (t *treeFS) ReadFile(name string) ([]byte, error) {
	file, err := t.locate("open", name)
	if err != nil {
		return nil, err
	}
	if file.IsDir() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: syscall.EISDIR}
	}
	return t.repo.ReadBlob(t.ctx, file.entry.ID)
}

// ReadDir lists a folder by name.
func (t *treeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := t.locate("open", name)
	if err != nil {
		return nil, err
	}
	if !dir.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: syscall.ENOTDIR}
	}
	// One process lists a plan's thousand folders. The top is not listed that way, as it holds the whole project.
	levels := allLevels
	if name == "." {
		levels = oneLevel
	}
	listed, err := t.folder(name, levels)
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	entries := make([]fs.DirEntry, 0, len(listed))
	for _, base := range slices.Sorted(maps.Keys(listed)) {
		entries = append(entries, &fileInfo{fsys: t, path: path.Join(name, base), entry: listed[base]})
	}
	return entries, nil
}

// Open opens a file or folder. Its content is fetched on first read.
func (t *treeFS) Open(name string) (fs.File, error) {
	file, err := t.locate("open", name)
	if err != nil {
		return nil, err
	}
	return &openFile{info: file}, nil
}

// fileInfo is both a DirEntry and, once Info has found its size, a FileInfo.
type fileInfo struct {
	fsys  *treeFS
	path  string
	entry Entry
	size  int64
}

func (f *fileInfo) Name() string       { return path.Base(f.path) }
func (f *fileInfo) Size() int64        { return f.size }
func (f *fileInfo) ModTime() time.Time { return time.Time{} }
func (f *fileInfo) IsDir() bool        { return f.Mode().IsDir() }
func (f *fileInfo) Type() fs.FileMode  { return f.Mode().Type() }
func (f *fileInfo) Sys() any           { return nil }

func (f *fileInfo) Mode() fs.FileMode {
	switch f.entry.Mode {
	case ModeDir, ModeSubmodule:
		return fs.ModeDir | 0o755
	case ModeSymlink:
		return fs.ModeSymlink | 0o777
	}
	return fs.FileMode(f.entry.Mode).Perm()
}

func (f *fileInfo) Info() (fs.FileInfo, error) {
	if f.IsDir() {
		return f, nil
	}
	size, err := f.fsys.repo.blobSize(f.fsys.ctx, f.entry.ID)
	if err != nil {
		return nil, err
	}
	sized := *f
	sized.size = size
	return &sized, nil
}

type openFile struct {
	info    *fileInfo
	content *bytes.Reader
	unread  []fs.DirEntry
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info.Info() }
func (f *openFile) Close() error               { return nil }

func (f *openFile) Read(buffer []byte) (int, error) {
	if f.content == nil {
		data, err := f.info.fsys.ReadFile(f.info.path)
		if err != nil {
			return 0, err
		}
		f.content = bytes.NewReader(data)
	}
	return f.content.Read(buffer)
}

func (f *openFile) ReadDir(count int) (entries []fs.DirEntry, err error) {
	if f.unread == nil {
		if f.unread, err = f.info.fsys.ReadDir(f.info.path); err != nil {
			return nil, err
		}
	}
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries, f.unread = f.unread[:count:count], f.unread[count:]
	return entries, nil
}
