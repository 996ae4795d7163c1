package config

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Place says where in its repository a project lies. Both folders are from the repository's root, which is "".
type Place struct {
	// Folder is the project: its checks, set-up and agents run there.
	Folder string `json:"folder,omitempty"`
	// SettingsFolder holds the pawl.yaml in force. It is Folder, or one above it.
	SettingsFolder string `json:"settings_folder,omitempty"`
}

// File gives the pawl.yaml in force, from the repository's root.
func (p Place) File() string { return path.Join(p.SettingsFolder, FileName) }

// SettingsDir gives the folder at which the settings' relative paths start, in the checkout at root.
func (p Place) SettingsDir(root string) string { return filepath.Join(root, p.SettingsFolder) }

// Borrows reports whether the project has no pawl.yaml, and uses one above it.
func (p Place) Borrows() bool { return p.Folder != p.SettingsFolder }

// IsSettings reports whether a file is a pawl.yaml that the project uses, or would if the nearer ones were gone.
func (p Place) IsSettings(name string) bool {
	return path.Base(name) == FileName && slices.Contains(p.Folders(), path.Dir(name))
}

// Folders lists the project's folder and each one above it, up to "." for the repository's root.
func (p Place) Folders() []string {
	folders := []string{path.Clean(p.Folder)}
	for folder := folders[0]; folder != path.Dir(folder); {
		folder = path.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// projectKeys describe one project, so a project in a sub-folder does not inherit them.
var projectKeys = []string{"plan", "tasks", "spec", "setup", "checks.task", "checks.final", "checks.suite"}

// Withholds reports whether the pawl.yaml in force has no say in a dotted key, because it is another project's.
func (p Place) Withholds(key string) bool {
	covers := func(own string) bool { return strings.HasPrefix(key+".", own+".") }
	return p.Borrows() && slices.ContainsFunc(projectKeys, covers)
}

// At gives the settings for the project at a place. The paths that name
// files of the repository then start at its root, as git's do.
func (c *Config) At(place Place) *Config {
	if c == nil || place == (Place{}) {
		return c
	}
	at := *c
	at.Place = place
	if place.Borrows() {
		at.Plan, at.Tasks, at.Spec, at.Setup = "", nil, "", SetupAuto
		at.Checks.Task, at.Checks.Final, at.Checks.Suite = nil, nil, SuiteAuto
	}
	for _, name := range []*string{&at.Plan, &at.Spec} {
		if *name != "" {
			*name = path.Join(place.SettingsFolder, *name)
		}
	}
	at.Copy, at.Protect = GlobsIn(place.SettingsFolder, c.Copy), GlobsIn(place.SettingsFolder, c.Protect)
	at.Tasks = slices.Clone(at.Tasks)
	for i := range at.Tasks {
		at.Tasks[i].File = place.File()
	}
	return &at
}

// GlobsIn turns globs that start at a folder into ones that start at the repository's root.
func GlobsIn(folder string, globs []string) (fromRoot []string) {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(folder)
	for _, glob := range globs {
		fromRoot = append(fromRoot, path.Join(literal, glob))
	}
	return fromRoot
}

// inRepository accepts a path that may leave the folder of pawl.yaml, but not the repository.
func (c *Config) inRepository(name string) (string, error) {
	if !strings.HasPrefix(name, "../") {
		return localPath(name)
	}
	_, err := localPath(path.Join(c.SettingsFolder, name))
	return path.Clean(name), err
}

// folderInRepository gives a folder's path from the root of the checkout that holds it, or "" if none does.
func folderInRepository(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return strings.TrimPrefix(strings.TrimPrefix(dir, top), "/")
		}
	}
	return ""
}

// lockFiles say which package manager runs a project's tests.
var lockFiles = []string{
	"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb",
	"uv.lock", "poetry.lock",
}

// Files gives the project's part of a repository's files. A package without
// a lock file is shown with those of the nearest folder above that has one.
func (p Place) Files(repository fs.FS) fs.FS {
	if p.Folder == "" {
		return repository
	}
	files := projectFiles{repository: repository, folder: p.Folder, lockFolder: p.Folder}
	for _, folder := range p.Folders() {
		if hasAny(repository, GlobsIn(folder, lockFiles)...) {
			files.lockFolder = folder
			break
		}
	}
	return files
}

type projectFiles struct {
	repository         fs.FS
	folder, lockFolder string
}

// Open implements fs.FS.
func (f projectFiles) Open(name string) (fs.File, error) {
	if slices.Contains(lockFiles, name) {
		return f.repository.Open(path.Join(f.lockFolder, name))
	}
	return f.repository.Open(path.Join(f.folder, name))
}

// Suite gives the project's test commands, in a tree of its repository.
func (c *Config) Suite(repository fs.FS) []string { return c.Checks.SuiteIn(c.Files(repository)) }
