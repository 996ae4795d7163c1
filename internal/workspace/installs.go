package workspace

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/proc"
	"pawl/internal/safe"
)

// setupInputs are the lock files and manifests that a set-up, detected or hand-written, is likely to read.
var setupInputs = []string{
	"*.lock", "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml",
	"bun.lockb", ".npmrc", ".yarnrc.yml", "pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile",
	"Gemfile", "composer.json", "go.mod", "go.sum", "Cargo.toml", "packages.lock.json", "gradle.lockfile",
	"Package.resolved", "mix.exs", "pubspec.yaml", "mise.toml", ".mise.toml", ".tool-versions",
}

// sideFolders hold projects that the repository shows, tests against or has copied, and does not build.
var sideFolders = []string{
	"*fixture*", "*example*", "sample*", "demo*", "template*", "bench*", "test", "tests", "__tests__", "testdata",
	"doc", "docs", "vendor", "third[_-]party", "node_modules", ".*",
}

// isManifest takes a file's name without its folder.
func isManifest(name string) bool { return matchesAny(name, setupInputs) }

// install is one command of a set-up.
type install struct {
	command string
	// optional is set where nothing shows that the project needs the command, so that it may fail.
	optional bool
	// fallback, if there is one, runs when the command fails.
	fallback string
}

// project is a folder that has a manifest.
type project struct {
	folder string
	// main is the folder of the project that the run is for.
	main string
	// tree is the commit's files and checkout the user's, both from the repository's root.
	tree, checkout fs.FS
	// venv is the place of the user's Python environment that serves the folder, or "".
	venv string
}

// DetectSetup returns the command that installs a project's dependencies exactly as the lock files at its root
// say. It is "" if there is none, or if sub-folders have lock files of their own, which only `auto` follows.
func DetectSetup(fsys fs.FS) string {
	for _, pattern := range []string{"*/*lock*", "*/*/*lock*"} {
		names, _ := fs.Glob(fsys, pattern) // the pattern is valid
		if slices.ContainsFunc(names, func(name string) bool {
			return isManifest(path.Base(name)) && !hasPart(path.Dir(name), sideFolders)
		}) {
			return ""
		}
	}
	root := project{folder: ".", tree: fsys}
	commands := []string{root.lockedNodeInstall(), root.lockedPythonInstall()}
	return strings.Join(slices.DeleteFunc(commands, func(command string) bool { return command == "" }), " && ")
}

// detectInstalls gives what `setup: auto` runs for a tree with these manifests, and what it copies first.
func detectInstalls(p project, manifests []string, tools toolchains) (installs []install, copies []string) {
	var folders []string
	for _, name := range manifests {
		folders = append(folders, path.Dir(name))
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		p.folder, p.venv = folder, tools.venvFor(folder)
		installs = slices.Concat(installs, p.nodeInstalls(), p.pythonInstalls(), p.rubyInstalls(), p.phpInstalls())
		copies = append(copies, p.copies()...)
	}
	return installs, copies
}

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := fs.Stat(p.tree, path.Join(p.folder, name))
		return err == nil
	})
}

// installed reports whether the user's checkout has a file in the folder that the commit has not.
func (p project) installed(name string) bool {
	_, err := fs.Stat(p.checkout, path.Join(p.folder, name))
	return err == nil && !p.has(name)
}

// read is empty for a file that cannot be read, which then detects nothing.
func (p project) read(fsys fs.FS, name string) []byte {
	data, _ := fs.ReadFile(fsys, path.Join(p.folder, name))
	return data
}

// changed reports whether the commit has a file that differs from the one that the user installed from.
func (p project) changed(name string) bool {
	return p.has(name) && !bytes.Equal(p.read(p.tree, name), p.read(p.checkout, name))
}

// install gives command as run in the folder. If it is not known to be needed, it is optional, and
// left out altogether in a side folder.
func (p project) install(command string, needed bool) []install {
	aside := !isWithin(p.main, p.folder) && hasPart(strings.TrimPrefix(p.folder, p.main+"/"), sideFolders)
	if !needed && aside {
		return nil
	}
	return []install{{command: p.inFolder(command), optional: !needed}}
}

func (p project) inFolder(command string) string {
	if p.folder == "." {
		return command
	}
	return "(cd " + safe.Word("./"+p.folder) + " && " + command + ")"
}

// copies lists the installed dependencies that no lock file lets a workspace install again.
func (p project) copies() (names []string) {
	if p.has("package.json") && !p.hasNodeLock() && p.installed("node_modules") {
		names = append(names, path.Join(p.folder, "node_modules"))
	}
	for _, name := range []string{".bundle", "vendor/bundle"} {
		if p.has("Gemfile") && p.installed(name) {
			names = append(names, path.Join(p.folder, name))
		}
	}
	return names
}

func (p project) lockedNodeInstall() string {
	switch {
	case p.has("pnpm-lock.yaml"):
		return "pnpm install --frozen-lockfile"
	case p.has("bun.lock", "bun.lockb"):
		return "bun install --frozen-lockfile"
	case p.has("yarn.lock") && p.has(".yarnrc.yml"):
		return "yarn install --immutable"
	case p.has("yarn.lock"):
		return "yarn install --frozen-lockfile"
	case p.has("package-lock.json", "npm-shrinkwrap.json"):
		return "npm ci"
	}
	return ""
}

// nodeRoot gives the nearest project above that declares workspaces, and so installs for its members.
func (p project) nodeRoot() (root project, found bool) {
	for root = p; root.folder != "."; {
		root.folder = path.Dir(root.folder)
		if root.has("pnpm-workspace.yaml") || gjson.GetBytes(root.read(p.tree, "package.json"), "workspaces").Exists() {
			return root, true
		}
	}
	return p, false
}

func (p project) hasNodeLock() bool {
	root, _ := p.nodeRoot()
	return p.lockedNodeInstall() != "" || root.lockedNodeInstall() != ""
}

func (p project) nodeInstalls() []install {
	installed := p.installed("node_modules")
	command := p.lockedNodeInstall()
	npmFiles := []string{"package.json", "package-lock.json", "npm-shrinkwrap.json"}
	if command == "npm ci" && installed && !slices.ContainsFunc(npmFiles, p.changed) {
		// The user has installed from these very files. `npm ci` may still refuse them, as
		// it often does when another version of npm wrote the lock file.
		fallback := "npm install --no-save --no-audit --no-fund"
		return []install{{command: p.inFolder(command), fallback: p.inFolder(fallback)}}
	}
	if command != "" {
		return p.install(command, installed || p.servesMain())
	}
	if !p.has("package.json") || p.hasNodeLock() || installed && !p.changed("package.json") {
		return nil
	}
	manifest := p.read(p.tree, "package.json")
	declares := func(key string) bool { return gjson.GetBytes(manifest, key+".*").Exists() }
	if !declares("dependencies") && !declares("devDependencies") && !gjson.GetBytes(manifest, "workspaces").Exists() {
		return nil
	}
	root, _ := p.nodeRoot()
	manager, _, _ := strings.Cut(gjson.GetBytes(root.read(p.tree, "package.json"), "packageManager").String(), "@")
	switch {
	case manager == "pnpm" || root.has("pnpm-workspace.yaml") || root.installed("node_modules/.pnpm"):
		return p.install("pnpm install --no-lockfile", false)
	case manager == "yarn":
		return p.install("yarn install --no-lockfile", false)
	case manager == "bun":
		return p.install("bun install --no-save", false)
	}
	return p.install("npm install --no-package-lock --no-audit --no-fund", false)
}

func (p project) lockedPythonInstall() string {
	if p.has("uv.lock") {
		return "uv sync --frozen"
	}
	return ""
}

func (p project) pythonInstalls() []install {
	switch command := p.lockedPythonInstall(); {
	case command != "" && (p.venv == "" || proc.Installed("uv")):
		return p.install(command, p.venv != "" || p.folder == p.main)
	case p.venv != "":
		return p.pipInstalls()
	case p.has("poetry.lock"):
		return p.install("POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction", false)
	case p.has("Pipfile.lock"):
		return p.install("PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev", false)
	}
	return nil
}

// pipInstalls adds to the copy of the user's environment what the commit asks for and the checkout did not.
func (p project) pipInstalls() (installs []install) {
	interpreter := safe.Word("./" + strings.TrimPrefix(p.venv, p.folder+"/") + "/bin/python")
	pip := func(what string) []install {
		withPip := interpreter + " -m pip install --retries 1 " + what
		return p.install("{ "+withPip+" || uv pip install --python "+interpreter+" "+what+"; }", false)
	}
	entries, _ := fs.ReadDir(p.tree, p.folder) // what cannot be listed has no requirements
	for _, entry := range entries {
		if matched, _ := path.Match("requirements*.txt", entry.Name()); matched && p.changed(entry.Name()) {
			installs = append(installs, pip("-r "+safe.Word(entry.Name()))...)
		}
	}
	if slices.ContainsFunc([]string{"pyproject.toml", "setup.py", "setup.cfg"}, p.changed) {
		installs = append(installs, pip("-e .")...)
	}
	return installs
}

func (p project) rubyInstalls() []install {
	if !p.has("Gemfile.lock") {
		return nil
	}
	return p.install("{ bundle check || { bundle config set --local path vendor/bundle && bundle install; }; }", false)
}

func (p project) phpInstalls() []install {
	if !p.has("composer.json") || p.has("vendor/autoload.php") {
		return nil
	}
	return p.install("composer install --no-interaction", p.has("composer.lock") && p.installed("vendor/autoload.php"))
}

// hasPart reports whether a file's name, or that of a folder on its path, matches one of the patterns.
func hasPart(name string, patterns []string) bool {
	matches := func(part string) bool { return matchesAny(part, patterns) }
	return name != "." && slices.ContainsFunc(strings.Split(name, "/"), matches)
}
