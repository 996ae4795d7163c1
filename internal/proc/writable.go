package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// cache is where some tools keep what they download and build.
type cache struct {
	tools []string // the folders are created if one of these is on PATH
	dirs  []string
}

// SharedWritable returns the existing paths that every sandbox may write to: the
// usual tool caches, harmless devices and the shared temp folders, with symlinks
// resolved. It leaves out any that is, contains or lies in a protected path, or
// holds the home folder. It creates the caches of the tools on PATH, since a
// confined tool could not.
func SharedWritable(protected []string) []string {
	home, _ := os.UserHomeDir()
	safe := safety(protected, home)
	var granted []string
	for _, c := range caches(home) {
		for _, dir := range c.dirs {
			if !filepath.IsAbs(dir) {
				continue
			}
			dir = resolve(dir)
			if safe(dir) && (exists(dir) || slices.ContainsFunc(c.tools, installed) && os.MkdirAll(dir, 0o700) == nil) {
				granted = append(granted, dir)
			}
		}
	}
	return outermost(granted)
}

// Exposes reports whether granting path lets a command write in a protected one.
func Exposes(path string, protected []string) bool { return !safety(protected, "")(resolve(path)) }

func safety(protected []string, home string) func(path string) bool {
	var guarded []string
	for _, path := range protected {
		if path != "" {
			guarded = append(guarded, resolve(path))
		}
	}
	if home != "" {
		home = resolve(home)
	}
	return func(path string) bool {
		overlaps := func(other string) bool { return within(path, other) || within(other, path) }
		return !within(home, path) && !slices.ContainsFunc(guarded, overlaps)
	}
}

// caches lists a tool's own folder even inside the user's cache folder, which
// may be refused as a whole. Relative entries come from unset variables.
func caches(home string) []cache {
	at, env := filepath.Join, os.Getenv
	system, _ := os.UserCacheDir()
	xdg := cmp.Or(env("XDG_CACHE_HOME"), at(home, ".cache"))
	data := cmp.Or(env("XDG_DATA_HOME"), at(home, ".local/share"))
	state := cmp.Or(env("XDG_STATE_HOME"), at(home, ".local/state"))
	pnpm := at(data, "pnpm")
	if runtime.GOOS == "darwin" {
		pnpm = at(home, "Library/pnpm")
	}
	return []cache{
		{[]string{"go"}, goCaches(home, system)},
		{[]string{"npm"}, []string{cmp.Or(env("npm_config_cache"), env("NPM_CONFIG_CACHE"), at(home, ".npm"))}},
		{[]string{"pnpm"}, []string{at(cmp.Or(env("PNPM_HOME"), pnpm), "store"), at(system, "pnpm"), at(state, "pnpm")}},
		{[]string{"yarn"}, []string{cmp.Or(env("YARN_CACHE_FOLDER"), at(system, "yarn")), at(home, ".yarn/berry")}},
		{[]string{"corepack"}, []string{cmp.Or(env("COREPACK_HOME"), at(xdg, "node/corepack"))}},
		{[]string{"bun"}, []string{cmp.Or(env("BUN_INSTALL_CACHE_DIR"), at(cmp.Or(env("BUN_INSTALL"), at(home, ".bun")), "install/cache"))}},
		{[]string{"deno"}, []string{cmp.Or(env("DENO_DIR"), at(system, "deno"))}},
		{[]string{"uv"}, []string{cmp.Or(env("UV_CACHE_DIR"), at(xdg, "uv")), cmp.Or(env("UV_PYTHON_INSTALL_DIR"), at(data, "uv/python"))}},
		{[]string{"pip", "pip3"}, []string{cmp.Or(env("PIP_CACHE_DIR"), at(system, "pip"))}},
		{[]string{"cargo"}, []string{cmp.Or(env("CARGO_HOME"), at(home, ".cargo")), env("CARGO_TARGET_DIR")}},
		// Projects bring their own wrappers for Gradle and Maven.
		{[]string{"java"}, []string{cmp.Or(env("GRADLE_USER_HOME"), at(home, ".gradle")), at(home, ".m2")}},
		{[]string{"dotnet"}, []string{cmp.Or(env("NUGET_PACKAGES"), at(home, ".nuget/packages"))}},
		{[]string{"ccache"}, []string{cmp.Or(env("CCACHE_DIR"), at(system, "ccache"))}},
		{[]string{"sh"}, []string{system, xdg}},
		{nil, []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"}},
		{nil, []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}},
	}
}

// goCaches also honours what `go env -w` has stored.
func goCaches(home, system string) []string {
	config, _ := os.UserConfigDir()
	stored, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go/env")))
	setting := func(name, fallback string) string {
		return cmp.Or(os.Getenv(name), valueOf(strings.Split(string(stored), "\n"), name), fallback)
	}
	gopath, _, _ := strings.Cut(setting("GOPATH", filepath.Join(home, "go")), ":")
	return []string{
		setting("GOCACHE", filepath.Join(system, "go-build")),
		setting("GOMODCACHE", filepath.Join(gopath, "pkg/mod")),
		setting("GOTMPDIR", ""),
		filepath.Join(gopath, "pkg/sumdb"),
	}
}

func installed(tool string) bool {
	_, err := LookPath(tool)
	return err == nil
}

// resolve makes path absolute and follows the symlinks in the part of it that exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// within reports whether path is dir or lies in it.
func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// outermost drops the paths that lie in another, since each costs time at every start.
func outermost(paths []string) (kept []string) {
	slices.Sort(paths)
	for _, path := range paths {
		if !slices.ContainsFunc(kept, func(dir string) bool { return within(path, dir) }) {
			kept = append(kept, path)
		}
	}
	return kept
}
