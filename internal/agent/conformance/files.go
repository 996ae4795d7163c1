package conformance

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"pawl/internal/event"
)

// seed writes the documents that the requests speak of.
func seed(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, readmeFile), []byte(readme), 0o666),
		os.WriteFile(filepath.Join(dir, specFile), []byte(spec), 0o666))
}

// fingerprint gives each file's mode and checksum. Git's own files are left
// out, since reading a repository refreshes its index.
func fingerprint(dir string) (map[string]string, error) {
	prints, files := map[string]string{}, os.DirFS(dir)
	return prints, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git" && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir():
			prints[name], err = describe(files, name)
		}
		return err
	})
}

func describe(files fs.FS, name string) (string, error) {
	info, err := fs.Lstat(files, name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return info.Mode().String(), nil
	}
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%s %x", info.Mode(), sum.Sum(nil)), err
}

// changedSince names the files that were added, changed or deleted, apart from
// the notes among artifacts, which never reach a commit.
func changedSince(before map[string]string, dir string, artifacts []event.Artifact) ([]string, error) {
	after, err := fingerprint(dir)
	if err != nil {
		return nil, err
	}
	changed := maps.Clone(before)
	maps.Copy(changed, after)
	maps.DeleteFunc(changed, func(name, _ string) bool { return before[name] == after[name] })
	for _, artifact := range artifacts {
		if artifact.Content != "" {
			delete(changed, artifact.Path)
		}
	}
	return slices.Sorted(maps.Keys(changed)), nil
}

// greeted reports whether the builder has written the file that it was asked for.
func greeted(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, helloFile))
	return err == nil
}
