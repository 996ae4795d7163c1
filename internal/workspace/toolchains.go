package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/python"
)

// outsideVenvPlace is where a workspace has its copy of an active environment that lies outside the checkout.
// Python's linters, formatters and test runners all leave .tox alone by default.
const outsideVenvPlace = ".tox/pawl"

// The folders beside a workspace's Dir that hold settings for its tools.
const (
	pythonFolder = "python"
	direnvFolder = "direnv"
)

// toolchains is what the user's tools tie to the checkout's path, and a workspace therefore needs for its own.
type toolchains struct {
	python, mise, direnv bool
	venvs                []python.Venv
	// active is the one of venvs that commands get on PATH. Its Dir is "" if there is none.
	active python.Venv
	// generated lists the ignored files that installing the project itself wrote among its sources.
	generated []string
	// version is what describe gave when they were found.
	version string
}

func (p *Pool) findToolchains() (toolchains, error) {
	var found toolchains
	if p.repo.Root == "" {
		return found, nil
	}
	tracked, err := p.listCheckout("--cached")
	if err != nil {
		return found, err
	}
	untracked, err := p.listCheckout("--others", "--directory")
	if err != nil {
		return found, err
	}
	named := func(patterns ...string) bool {
		matches := func(name string) bool { return hasPart(name, patterns) }
		return slices.ContainsFunc(tracked, matches) || slices.ContainsFunc(untracked, matches)
	}
	found.python = named("*.py", "pyproject.toml", "requirements*.txt")
	found.mise = named("mise*.toml", ".mise*", "mise", ".tool-versions")
	found.direnv = named(".envrc")
	for _, name := range untracked {
		name = path.Clean(name)
		if dir := filepath.Join(p.repo.Root, name); python.IsVenv(dir) {
			found.venvs = append(found.venvs, python.Venv{Dir: dir, Place: name})
			found.python = true
		}
	}
	if found.python {
		found.chooseActive(p.repo.Root, path.Clean(p.opts.Folder), p.opts.Env)
		found.generated, err = p.findGenerated()
	}
	found.version = found.describe()
	return found, err
}

// findGenerated lists what an editable install leaves in the checkout, and cannot be imported without.
func (p *Pool) findGenerated() ([]string, error) {
	ignored, err := p.ignored()
	generated := slices.DeleteFunc(ignored, func(name string) bool {
		return !matchesAny(path.Base(name), []string{"*.egg-info", "_version.py"})
	})
	// The strict mode of setuptools keeps a tree of links to the sources.
	linkTrees, _ := fs.Glob(os.DirFS(p.repo.Root), "build/__editable__.*") // the pattern is valid
	return append(generated, linkTrees...), err
}

// inVenv reports whether a path from the root is one of the environments, or lies in one.
func (t toolchains) inVenv(name string) bool {
	return slices.ContainsFunc(t.venvs, func(v python.Venv) bool { return strings.HasPrefix(name+"/", v.Place+"/") })
}

// listCheckout runs `git ls-files` in the user's checkout.
func (p *Pool) listCheckout(flags ...string) ([]string, error) {
	listed, err := p.repo.Run(p.ctx, append([]string{"ls-files", "-z"}, flags...)...)
	return strings.FieldsFunc(listed, func(r rune) bool { return r == 0 }), err
}

// chooseActive takes the environment that the user has activated, or else the project's, or the root's.
func (t *toolchains) chooseActive(checkout, project string, env []string) {
	dir := python.ActiveVenv(valueOf(env, "PATH"), valueOf(env, "VIRTUAL_ENV"))
	if dir == "" {
		nearest := slices.IndexFunc(t.venvs, func(v python.Venv) bool { return path.Dir(v.Place) == project })
		if nearest < 0 {
			nearest = slices.IndexFunc(t.venvs, func(v python.Venv) bool { return path.Dir(v.Place) == "." })
		}
		conda := valueOf(env, "CONDA_DEFAULT_ENV")
		if nearest >= 0 && (conda == "" || conda == "base") {
			// What worked without the environment must go on working.
			t.venvs[nearest].SystemPackages = true
			t.active = t.venvs[nearest]
		}
		return
	}
	if i := slices.IndexFunc(t.venvs, func(v python.Venv) bool { return realPath(v.Dir) == realPath(dir) }); i >= 0 {
		t.active = t.venvs[i]
		return
	}
	t.active = python.Venv{Dir: dir, Place: outsideVenvPlace}
	if inside, err := filepath.Rel(checkout, realPath(dir)); err == nil && filepath.IsLocal(inside) && inside != "." {
		t.active.Place = inside
	}
	t.venvs = append(t.venvs, t.active)
}

// venvFor gives the place of the environment that serves a folder of the project, or "".
func (t toolchains) venvFor(folder string) string {
	if folder == "." && t.active.Dir != "" {
		return t.active.Place
	}
	for _, venv := range t.venvs {
		if path.Dir(venv.Place) == folder {
			return venv.Place
		}
	}
	return ""
}

// describe is "" if a workspace needs no files for its tools, and changes when they would.
func (t toolchains) describe() string {
	var version string
	if t.python {
		version += python.StartupModule("", "")
	}
	if t.direnv {
		version += direnvFolder
	}
	for _, venv := range t.venvs {
		version += venv.Version()
	}
	return version
}

// valueOf gives the value that a variable has in env, where the last one counts.
func valueOf(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// withToolchains adds to env the variables that make the user's tools work on the workspace.
func (w *Workspace) withToolchains(env []string) []string {
	tools, _ := w.pool.toolchains() // a failure has been reported by the set-up
	prepend := func(name, value string) {
		if rest := valueOf(env, name); rest != "" {
			value += string(os.PathListSeparator) + rest
		}
		env = append(env, name+"="+value)
	}
	if tools.python {
		prepend("PYTHONPATH", filepath.Join(w.state.Home, pythonFolder))
	}
	if tools.active.Dir != "" {
		venv := filepath.Join(w.Dir, tools.active.Place)
		env = append(env, "VIRTUAL_ENV="+venv)
		prepend("PATH", filepath.Join(venv, "bin"))
	}
	if tools.mise {
		prepend("MISE_TRUSTED_CONFIG_PATHS", w.Dir)
	}
	if tools.direnv {
		env = append(env, "DIRENV_CONFIG="+filepath.Join(w.state.Home, direnvFolder))
	}
	return env
}

// writeToolSettings writes the files that the variables of withToolchains name.
func (w *Workspace) writeToolSettings(tools toolchains) (err error) {
	if tools.python {
		folder := filepath.Join(w.state.Home, pythonFolder)
		startup := filepath.Join(folder, python.StartupFile)
		err = errors.Join(ensureFolder(folder), ensureFile(startup, w.pythonStartup()))
	}
	if tools.direnv {
		err = errors.Join(err, w.writeDirenvSettings())
	}
	return err
}

func (w *Workspace) pythonStartup() string {
	return python.StartupModule(realPath(w.pool.repo.Root), w.Dir)
}

// writeDirenvSettings lets direnv load the workspace's .envrc, with the user's own extensions.
func (w *Workspace) writeDirenvSettings() error {
	env := w.pool.opts.Env
	users := filepath.Join(valueOf(env, "HOME"), ".config", "direnv")
	if named := valueOf(env, "DIRENV_CONFIG"); named != "" {
		users = named
	} else if base := valueOf(env, "XDG_CONFIG_HOME"); base != "" {
		users = filepath.Join(base, "direnv")
	}
	folder := filepath.Join(w.state.Home, direnvFolder)
	return errors.Join(
		emptyFolder(folder),
		os.Symlink(filepath.Join(users, "direnvrc"), filepath.Join(folder, "direnvrc")),
		os.Symlink(filepath.Join(users, "lib"), filepath.Join(folder, "lib")),
		ensureFile(filepath.Join(folder, "direnv.toml"), fmt.Sprintf("[whitelist]\nprefix = [%q]\n", w.Dir)),
	)
}

// copyVenvs gives the workspace its thin copies of the user's environments. Each counts as placed as a whole.
func (w *Workspace) copyVenvs(venvs []python.Venv) error {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, venv := range venvs {
		w.state.Placed = append(w.state.Placed, venv.Place+"/")
		if err := venv.CopyInto(root, w.pythonStartup()); err != nil {
			return fmt.Errorf("copy the Python environment %s: %w", venv.Dir, err)
		}
	}
	return w.writeExcludes()
}
