package git

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"

	"pawl/internal/gitid"
)

// FS shows a tree as files. It is a ReadFileFS, ReadDirFS and StatFS. Symbolic
// links are not followed: one reads as its target's name. A submodule is an empty folder.
func (r *Repo) FS(ctx context.Context, tree gitid.Tree) fs.FS {
	return &treeFS{ctx: ctx, repo: r, tree: tree, blobs: map[gitid.Blob]blob{}, misses: map[string]int{}}
}

func (t *treeFS) locate(op, name string) (*fileInfo, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	entry, err := t.repo.Lookup(t.ctx, t.tree, name)
	if err == nil && entry.IsZero() {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return &fileInfo{fsys: t, path: name, entry: entry}, nil
}

// Stat describes a path without reading a large file.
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
	known, err := t.blob(name, file.entry.ID)
	if err == nil && known.data == nil {
		return t.repo.ReadBlob(t.ctx, file.entry.ID)
	}
	return bytes.Clone(known.data), err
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
	nodes, err := t.repo.listing(t.ctx, dir.entry.subtree())
	if err != nil {
		return nil, err
	}
	entries := make([]fs.DirEntry, len(nodes))
	var folders []gitid.Tree
	for i, n := range nodes {
		entries[i] = &fileInfo{fsys: t, path: path.Join(name, n.name), entry: n.Entry}
		if n.Mode == ModeDir {
			folders = append(folders, n.subtree())
		}
	}
	_, err = t.repo.listings(t.ctx, folders...) // read ahead for a walk
	return entries, err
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
	known, err := f.fsys.blob(f.path, f.entry.ID)
	if err != nil {
		return nil, err
	}
	sized := *f
	sized.size = known.size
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
