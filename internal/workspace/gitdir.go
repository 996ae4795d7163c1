package workspace

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"pawl/internal/gitid"
)

const (
	alternatesFile = "objects/info/alternates"
	sparseFile     = "info/sparse-checkout"
)

// alternates says where a workspace borrows its objects.
func (p *Pool) alternates() string { return filepath.Join(p.repo.Dir, "objects") + "\n" }

// repairGitDir makes the workspace's own .git that of a new repository at head,
// with the private index as its index. It rewrites only what differs.
func (w *Workspace) repairGitDir(ctx context.Context, head gitid.Commit) error {
	files, err := w.gitDirFiles(ctx, head)
	if err != nil {
		return err
	}
	top := filepath.Join(w.Dir, ".git")
	folders := map[string]bool{"hooks": true}
	for name := range files {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	belongs := func(name string) bool {
		_, isFile := files[name]
		return isFile || folders[name] || name == indexFile
	}
	for _, folder := range append([]string{"."}, slices.Sorted(maps.Keys(folders))...) {
		if err := prune(top, folder, belongs); err != nil {
			return err
		}
	}
	for name, content := range files {
		if err := ensureFile(filepath.Join(top, name), content); err != nil {
			return err
		}
	}
	return mirrorIndex(top, w.record(indexFile))
}

func (w *Workspace) gitDirFiles(ctx context.Context, head gitid.Commit) (map[string]string, error) {
	in, err := w.pool.inherited()
	if err != nil {
		return nil, err
	}
	branch := w.pool.currentBranch()
	files, err := w.pool.userRefs(ctx, branch)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, map[string]string{
		"HEAD":         "ref: " + string(branch) + "\n",
		string(branch): string(head) + "\n",
		"config":       in.config,
		alternatesFile: w.pool.alternates(),
		"info/exclude": in.localIgnore + "\n" + ignoreRules(w.state.Placed),
	})
	if in.sparse.applies() {
		files[sparseFile] = in.sparse.patterns
	}
	if in.attributes != "" {
		files["info/attributes"] = in.attributes
	}
	shallow, err := readOptional(filepath.Join(w.pool.repo.Dir, "shallow"))
	if shallow != "" {
		files["shallow"] = shallow
	}
	return files, err
}

// prune makes sure of one folder of .git, and removes from it what does not belong.
func prune(top, folder string, belongs func(string) bool) error {
	dir := filepath.Join(top, folder)
	if err := ensureFolder(dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !belongs(filepath.Join(folder, entry.Name())) {
			err = errors.Join(err, removeAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func ensureFile(name, content string) error {
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(content)) {
		if data, err := os.ReadFile(name); err == nil && string(data) == content {
			return nil
		}
	}
	return rewrite(name, strings.NewReader(content))
}

// rewrite reuses a plain file, which is cheaper than making one, and replaces
// anything else, since an agent may have left a link there.
func rewrite(name string, content io.Reader) error {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) == nil && (stat.Mode != unix.S_IFREG|0o644 || stat.Nlink != 1) {
		if err := removeAll(name); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|unix.O_NOFOLLOW, 0o644)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, content)
	return errors.Join(err, file.Truncate(size), file.Close())
}

func mirrors(mirror, private os.FileInfo) bool {
	return mirror.Mode().IsRegular() && mirror.Size() == private.Size() && mirror.ModTime().Equal(private.ModTime())
}

// mirrorIndex keeps the index's time too: git uses it to know which entries to distrust.
func mirrorIndex(gitDir, private string) error {
	index, err := os.Open(private)
	if err != nil {
		return err
	}
	defer func() { _ = index.Close() }()
	want, err := index.Stat()
	if err != nil {
		return err
	}
	mirror := filepath.Join(gitDir, indexFile)
	if have, err := os.Lstat(mirror); err == nil && mirrors(have, want) {
		return nil
	}
	if err := rewrite(mirror, index); err != nil {
		return err
	}
	return os.Chtimes(mirror, want.ModTime(), want.ModTime())
}
