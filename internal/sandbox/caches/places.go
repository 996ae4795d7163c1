package caches

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"pawl/internal/proc"
)

// cache is where some tools keep what they download and build.
type cache struct {
	tools []string // the paths are created if one of these is on PATH
	dirs  []string
	files []string
}

// machine knows where the user's tools keep things. A relative or empty path
// from one of its methods comes from a variable that is not set.
type machine struct {
	macOS           bool
	home            string
	cache, xdgCache string // the same folder, except on macOS
}

func thisMachine(goos string) machine {
	m := machine{macOS: goos == "darwin", home: os.Getenv("HOME")}
	m.xdgCache = folder("XDG_CACHE_HOME", m.home, ".cache")
	m.cache = m.xdgCache
	if m.macOS {
		m.cache = filepath.Join(m.home, "Library/Caches")
	}
	return m
}

// folder gives the variable's value, or else the default path.
func folder(variable string, fallback ...string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(fallback...))
}

func under(dir string, names ...string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// toolCaches hold only what a tool can fetch or build again. A tool's cache is
// listed even inside the user's cache folder, which may be refused as a whole.
func (m machine) toolCaches() []cache {
	at := filepath.Join
	state := folder("XDG_STATE_HOME", m.home, ".local/state")
	pnpm := at(folder("XDG_DATA_HOME", m.home, ".local/share"), "pnpm")
	if m.macOS {
		pnpm = at(m.home, "Library/pnpm")
	}
	gradle := folder("GRADLE_USER_HOME", m.home, ".gradle")
	cargo := folder("CARGO_HOME", m.home, ".cargo")
	of := func(tool string, dirs ...string) cache { return cache{tools: []string{tool}, dirs: dirs} }
	return []cache{
		of("go", m.goCaches()...),
		of("npm", cmp.Or(os.Getenv("npm_config_cache"), folder("NPM_CONFIG_CACHE", m.home, ".npm"))),
		of("pnpm", at(folder("PNPM_HOME", pnpm), "store"), at(m.cache, "pnpm"), at(state, "pnpm")),
		of("yarn", folder("YARN_CACHE_FOLDER", m.cache, "yarn"), at(m.home, ".yarn/berry")),
		of("corepack", folder("COREPACK_HOME", m.xdgCache, "node/corepack")),
		of("bun", folder("BUN_INSTALL_CACHE_DIR", folder("BUN_INSTALL", m.home, ".bun"), "install/cache")),
		of("deno", folder("DENO_DIR", m.cache, "deno")),
		of("uv", folder("UV_CACHE_DIR", m.xdgCache, "uv")),
		{tools: []string{"pip", "pip3"}, dirs: []string{folder("PIP_CACHE_DIR", m.cache, "pip")}},
		{
			tools: []string{"cargo"},
			dirs:  append(under(cargo, "registry", "git"), os.Getenv("CARGO_TARGET_DIR")),
			files: under(cargo, ".package-cache", ".package-cache-mutate"),
		},
		// Projects bring their own wrappers for Gradle and Maven.
		of("java", under(gradle, "caches", "wrapper", "daemon", "native", "workers", "notifications", ".tmp")...),
		of("java", under(m.home, ".m2/repository", ".m2/wrapper")...),
		// Plugins make these.
		{dirs: under(gradle, "android", "build-scan-data", "kotlin-profile", "undefined-build", "nodejs", "yarn")},
		{dirs: under(m.home, ".m2/build-cache", ".m2/.develocity")},
		of("dotnet", folder("NUGET_PACKAGES", m.home, ".nuget/packages")),
		of("ccache", folder("CCACHE_DIR", m.cache, "ccache")),
	}
}

// goCaches also honours what `go env -w` has stored.
func (m machine) goCaches() []string {
	config, _ := os.UserConfigDir()
	stored, _ := os.ReadFile(folder("GOENV", config, "go/env"))
	setting := func(name, fallback string) string {
		return cmp.Or(os.Getenv(name), proc.Getenv(strings.Split(string(stored), "\n"), name), fallback)
	}
	gopath, _, _ := strings.Cut(setting("GOPATH", filepath.Join(m.home, "go")), ":")
	return []string{
		setting("GOCACHE", filepath.Join(m.cache, "go-build")),
		setting("GOMODCACHE", filepath.Join(gopath, "pkg/mod")),
		setting("GOTMPDIR", ""),
		filepath.Join(gopath, "pkg/sumdb"),
	}
}

// mixedFolders are mostly caches, but may also hold programs and settings.
func (m machine) mixedFolders() []cache {
	folders := []cache{{tools: []string{"sh"}, dirs: []string{m.cache, m.xdgCache}}}
	if m.macOS {
		folders = append(folders, cache{dirs: under(m.home, "Library/Developer", "Library/Logs")})
	}
	return folders
}

// toolHomes hold programs and settings, and matter if they lie in a mixed folder.
func (m machine) toolHomes() []string {
	homes := under(m.home, "Library/Developer/Toolchains")
	for _, variable := range []string{
		"CARGO_HOME", "CARGO_INSTALL_ROOT", "RUSTUP_HOME", "GRADLE_USER_HOME", "GOBIN", "GOENV", "GOROOT", "JAVA_HOME",
		"NPM_CONFIG_PREFIX", "npm_config_prefix", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig", "PNPM_HOME",
		"BUN_INSTALL", "DENO_INSTALL_ROOT", "UV_PYTHON_INSTALL_DIR", "UV_TOOL_DIR", "VIRTUAL_ENV",
	} {
		homes = append(homes, os.Getenv(variable))
	}
	return homes
}

// scratchPlaces hold nothing that lasts.
func (m machine) scratchPlaces() []cache {
	temp := []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"}
	if m.macOS {
		// Apple's tools use these whatever TMPDIR says.
		temp = append(temp, getconf("DARWIN_USER_TEMP_DIR"), getconf("DARWIN_USER_CACHE_DIR"))
	}
	devices := under("/dev", "null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts")
	return []cache{{dirs: temp, files: devices}}
}

// getconf gives a setting of the system, or "".
func getconf(name string) string {
	var value strings.Builder
	_, _ = proc.Run(context.Background(), proc.Direct, proc.Command{Args: []string{"getconf", name}, Stdout: &value})
	return strings.TrimSpace(value.String())
}
