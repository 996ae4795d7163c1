package python

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	configFile = "pyvenv.cfg"
	// thinMark is the file by which a thin copy is told from an environment that a set-up command made.
	thinMark = "pawl-thin-copy"
	// startupName is the start-up module's name in a thin copy.
	startupName = "_pawl_repoint"

	// A larger file in bin is a program, not a script.
	maxScriptBytes = 256 << 10
	// Older kernels cut off a #! line here.
	maxShebangBytes = 127
)

var systemPackagesSetting = regexp.MustCompile(`(?m)^include-system-site-packages *=.*$`)

// Venv is a virtual environment of the user's, and where a workspace has its thin copy.
type Venv struct {
	// Dir is the environment's absolute path.
	Dir string
	// Place is the copy's path from the workspace's root.
	Place string
	// SystemPackages lets the copy see the packages of its base interpreter too.
	SystemPackages bool
}

// IsVenv reports whether dir is a virtual environment.
func IsVenv(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, configFile))
	return err == nil
}

// ActiveVenv gives the virtual environment that a command would use, or "". It is the one that holds the first
// interpreter in searchPath, or else named, which is the value of VIRTUAL_ENV.
func ActiveVenv(searchPath, named string) string {
	for _, bin := range filepath.SplitList(searchPath) {
		if _, err := os.Stat(filepath.Join(bin, "python3")); err != nil || !filepath.IsAbs(bin) {
			continue
		}
		if dir := filepath.Dir(filepath.Clean(bin)); IsVenv(dir) {
			return dir
		}
		break
	}
	if filepath.IsAbs(named) && IsVenv(named) {
		return filepath.Clean(named)
	}
	return ""
}

// Version changes when a package is installed in the environment, or removed from it.
func (v Venv) Version() string {
	version := fmt.Sprintln(v.Dir, v.Place, v.SystemPackages)
	for _, name := range append(v.siteFolders(), "bin") {
		entries, _ := os.ReadDir(filepath.Join(v.Dir, name)) // what cannot be listed adds nothing
		for _, entry := range entries {
			if entry.Name() != "__pycache__" {
				version += entry.Name() + "\n"
			}
		}
	}
	return version
}

// siteFolders lists the folders of installed packages, from the environment's root.
func (v Venv) siteFolders() []string {
	folders, _ := fs.Glob(os.DirFS(v.Dir), "lib/*/site-packages") // the pattern is valid
	return folders
}

// CopyInto makes the thin copy in a workspace, unless something else stands in its place. startup is the
// workspace's StartupModule. The copy imports the environment's packages from where they are. Since it holds
// no link to them, pip neither changes nor removes them: it installs other versions in the copy.
func (v Venv) CopyInto(workspace *os.Root, startup string) error {
	if _, err := workspace.Lstat(path.Join(v.Place, thinMark)); err == nil {
		if err := workspace.RemoveAll(v.Place); err != nil {
			return err
		}
	}
	if _, err := workspace.Lstat(v.Place); err == nil {
		return nil
	}
	if err := workspace.MkdirAll(path.Join(v.Place, "bin"), 0o755); err != nil {
		return err
	}
	thin, err := workspace.OpenRoot(v.Place)
	if err != nil {
		return err
	}
	defer func() { _ = thin.Close() }()
	return errors.Join(
		thin.WriteFile(thinMark, nil, 0o644),
		v.copyTop(thin),
		v.copyPrograms(thin, filepath.Join(workspace.Name(), v.Place)),
		v.referToPackages(thin, startup),
	)
}

func (v Venv) copyTop(thin *os.Root) error {
	config, err := os.ReadFile(filepath.Join(v.Dir, configFile))
	if err != nil {
		return err
	}
	if v.SystemPackages {
		config = systemPackagesSetting.ReplaceAll(config, []byte("include-system-site-packages = true"))
	}
	err = errors.Join(thin.WriteFile(configFile, config, 0o644), thin.Symlink("lib", "lib64"))
	// Some packages look for their data files under the environment's root.
	for _, name := range []string{"etc", "share"} {
		if _, missing := os.Stat(filepath.Join(v.Dir, name)); missing == nil {
			err = errors.Join(err, thin.Symlink(filepath.Join(v.Dir, name), name))
		}
	}
	return err
}

// copyPrograms fills bin. Scripts are rewritten to name thinDir, and the rest is linked.
func (v Venv) copyPrograms(thin *os.Root, thinDir string) error {
	entries, err := os.ReadDir(filepath.Join(v.Dir, "bin"))
	if err != nil {
		return err
	}
	realDir, err := filepath.EvalSymlinks(v.Dir)
	if err != nil {
		return err
	}
	rename := strings.NewReplacer(v.Dir, thinDir, realDir, thinDir)
	for _, entry := range entries {
		name := path.Join("bin", entry.Name())
		source, err := filepath.EvalSymlinks(filepath.Join(v.Dir, name))
		if err != nil || entry.IsDir() {
			continue // a broken link does not work for the user either
		}
		if script, mode, ok := readScript(source); ok && entry.Type().IsRegular() {
			err = thin.WriteFile(name, []byte(runnable(rename.Replace(script), thinDir)), mode)
		} else {
			err = thin.Symlink(source, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readScript(name string) (script string, mode fs.FileMode, ok bool) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return "", 0, false
	}
	data, err := os.ReadFile(name)
	return string(data), info.Mode().Perm(), err == nil && !bytes.ContainsRune(data, 0)
}

// runnable starts a script through the shell if the kernel could not read its interpreter's path.
func runnable(script, thinDir string) string {
	first, rest, _ := strings.Cut(script, "\n")
	program, ours := strings.CutPrefix(first, "#!"+thinDir)
	if !ours || len(first) <= maxShebangBytes && !strings.Contains(thinDir, " ") {
		return script
	}
	// To the shell this is a command, and to Python a string.
	return "#!/bin/sh\n'''exec' \"" + thinDir + "\"" + program + " \"$0\" \"$@\"\n' '''\n" + rest
}

// referToPackages writes a path file that adds the environment's packages, and then runs the start-up module.
func (v Venv) referToPackages(thin *os.Root, startup string) error {
	for _, folder := range v.siteFolders() {
		packages := filepath.Join(v.Dir, folder)
		// The plain line is for the tools that read path files without running them.
		lines := fmt.Sprintf("%s\nimport site; site.addsitedir(%s); import %s; %[3]s.repoint()\n",
			packages, literal(packages), startupName)
		err := errors.Join(
			thin.MkdirAll(folder, 0o755),
			thin.WriteFile(path.Join(folder, startupName+".py"), []byte(startup), 0o644),
			// Path files are read in order of name, and what is installed in the copy must come first.
			thin.WriteFile(path.Join(folder, "zz-pawl.pth"), []byte(lines), 0o644),
		)
		if err != nil {
			return err
		}
	}
	return nil
}
