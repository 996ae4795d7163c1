package workspace

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// This file tells what tools leave behind from what an agent wrote as its work.

// largestWork is the size of a file that nobody wrote by hand.
const largestWork = 8 << 20

var (
	// certainBuildFolders are names that only builds give to folders.
	certainBuildFolders = []string{"dist", "_build", ".build", "cmake-build-*", "zig-out", ".next", ".output"}
	// likelyBuildFolders are names that builds use, and that a folder of source may have too.
	likelyBuildFolders = []string{"build", "out", "target", "obj"}
	// outputNames are the files and folders that hold a tool's output wherever they lie.
	outputNames = slices.Concat(certainBuildFolders, []string{
		// Caches.
		"__pycache__", "*.pyc", ".*_cache", ".*-cache", ".cache", ".eslintcache", ".hypothesis", ".ipynb_checkpoints",
		// Builds.
		"CMakeFiles", "bazel-*", "Debug", "Release",
		"DerivedData", ".stack-work", ".nuxt", ".svelte-kit", ".turbo", ".vite", ".angular",
		".astro", ".docusaurus", "_site", "*.tsbuildinfo", "next-env.d.ts", "*.map", "*.min.js", "*.min.css",
		"*.o", "*.a", "*.so", "*.dylib", "*.dSYM", "*.dll", "*.pdb", "*.exe", "*.class", "*.jar",
		"*.whl", "*.tgz", "*.tar.gz",
		// Tests.
		".coverage", ".coverage.*", "coverage.xml", "coverage.json", "coverage.txt", "coverage.html", "htmlcov",
		".nyc_output", "lcov.info", "*.lcov", "*.out", "*.cov", "*.coverprofile", "*.gcda", "*.gcno", "*.prof",
		"*.profraw", "test-results", "playwright-report", "junit*.xml", ".phpunit.*", ".rspec_status",
		// What programs and editors leave as they run.
		"*.log", "*.log.*", "*.pid", "*.tmp", "*.swp", "*~", "*.orig", "*.bak", ".DS_Store",
		"*.lock", "package-lock.json", "*.db", "*.db-*", "*.sqlite", "*.sqlite3",
	})
	// topOutputNames are output at the top of a project or package. Deeper down, source has such names too.
	topOutputNames = slices.Concat(likelyBuildFolders, []string{
		"coverage", "log", "logs", "tmp", "temp", "cache", "site", "reports", "vendor", "deps",
	})
	// manifestNames mark the top of a package.
	manifestNames = []string{
		"package.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "pom.xml", "build.gradle*", "build.sbt",
		"Makefile", "CMakeLists.txt", "meson.build", "*.csproj", "*.fsproj", "Gemfile", "composer.json", "mix.exs",
		"pubspec.yaml", "conf.py",
	}
	// compiledFrom gives, for the ending of a compiler's output, the endings of its sources.
	compiledFrom = map[string][]string{
		".js": {".ts", ".tsx", ".jsx", ".coffee"}, ".d.ts": {".ts", ".tsx"}, ".mjs": {".mts", ".ts"},
		".cjs": {".cts", ".ts"}, ".css": {".scss", ".sass", ".less"},
	}
	generatedMark = regexp.MustCompile(`(?i)@generated|generated.{0,80}do not (edit|modify)`)
)

// classifier tells which untracked paths of one workspace are an agent's work, and which a tool's output.
type classifier struct {
	*Workspace
	// tracked holds the base names of the tracked files.
	tracked map[string]bool
	// withSource holds the folders that have a tracked file in or below them, placeholders such as .gitkeep aside.
	withSource map[string]bool
}

func (w *Workspace) newClassifier(tracked []string) classifier {
	s := classifier{Workspace: w, tracked: map[string]bool{}, withSource: map[string]bool{".": true}}
	for _, name := range tracked {
		base := path.Base(name)
		s.tracked[base] = true
		if strings.HasPrefix(base, ".") {
			continue
		}
		for folder := path.Dir(name); !s.withSource[folder]; folder = path.Dir(folder) {
			s.withSource[folder] = true
		}
	}
	return s
}

// workIn lists the files that look like work at or under an untracked path.
// A folder with too many of them is taken for output too.
func (s classifier) workIn(name string) (work []string) {
	top, found := s.locate(name)
	if !found || s.inOutputFolder(name) {
		return nil
	}
	_ = filepath.WalkDir(top, func(full string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(full, s.Dir+"/")
		switch {
		case len(work) >= bulkFiles:
			return filepath.SkipAll
		case err != nil: // what cannot be read cannot be kept
		case entry.IsDir() && s.isOutputFolder(name):
			return filepath.SkipDir
		case !entry.IsDir() && !s.isOutputFile(name):
			work = append(work, name)
		}
		return nil
	})
	if len(work) >= bulkFiles {
		return nil
	}
	return work
}

// inOutputFolder reports whether a path lies in a tool's folder. git lists what is in such a folder, and not the
// folder itself, if the rule is like `coverage/*`, or stands in the folder's own .gitignore, as pytest's does.
func (s classifier) inOutputFolder(name string) bool {
	for folder := path.Dir(path.Clean(name)); folder != "."; folder = path.Dir(folder) {
		if s.marksItselfInstalled(folder) || !s.withSource[folder] && s.isOutputFolder(folder) {
			return true
		}
	}
	return false
}

func (w *Workspace) isOutputFolder(name string) bool {
	base := path.Base(name)
	if matchesAny(base, topOutputNames) {
		return w.isPackageTop(path.Dir(name)) || isCache(filepath.Join(w.Dir, name))
	}
	return base == ".git" || matchesAny(base, outputNames) || matchesAny(base, installedNames) ||
		w.marksItselfInstalled(name)
}

func (w *Workspace) isPackageTop(folder string) bool {
	entries, _ := os.ReadDir(filepath.Join(w.Dir, folder)) // one that cannot be read has no manifest
	isManifest := func(entry fs.DirEntry) bool { return matchesAny(entry.Name(), manifestNames) }
	return folder == "." || slices.ContainsFunc(entries, isManifest)
}

func (s classifier) isOutputFile(name string) bool {
	base, full := path.Base(name), filepath.Join(s.Dir, name)
	info, err := os.Lstat(full)
	switch {
	case err != nil || base == ".git" || matchesAny(base, outputNames) || matchesAny(base, installedNames):
		return true
	case !info.Mode().IsRegular():
		return info.Mode().Type() != fs.ModeSymlink
	case info.Size() > largestWork || s.hasSource(base):
		return true
	}
	start, err := readStart(full)
	isProgram := info.Mode()&0o100 != 0 && bytes.IndexByte(start, 0) >= 0
	return err != nil || isProgram || generatedMark.Match(start)
}

// hasSource reports whether a compiler could have made the file from a tracked one.
func (s classifier) hasSource(base string) bool {
	for ending, sources := range compiledFrom {
		stem, matches := strings.CutSuffix(base, ending)
		if matches && slices.ContainsFunc(sources, func(source string) bool { return s.tracked[stem+source] }) {
			return true
		}
	}
	return false
}

func readStart(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, 1024))
}

// A byproduct is what running the tests leaves in a project that has no ignore rule for it. A person leaves it out
// of a commit by hand. Only what is certainly compiled counts, since any other new file may be the work itself.

// byproductRule stands where an ignore rule would, when a builder is told why a file does not land.
const byproductRule = "pawl's rule for compiled files"

var (
	// machineCodeStarts are the first bytes of ELF files, and of thin and universal Mach-O files.
	machineCodeStarts = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
	// binaryHomes are the folders in which projects commit compiled files on purpose.
	binaryHomes = []string{"*fixture*", "testdata", "vendor", "third[_-]party", "prebuil*", "node_modules"}
)

// byproducts lists the new compiled files among the changes, but for those that the agent staged or only moved.
func (w *Workspace) byproducts(ctx context.Context, changes []git.Change) ([]string, error) {
	existed := map[gitid.Blob]bool{}
	for _, c := range changes {
		existed[c.Old.ID] = true
	}
	var compiled []string
	for _, c := range changes {
		if c.Old.IsZero() && !existed[c.New.ID] && !hasPart(path.Dir(c.Path), binaryHomes) && w.isCompiled(c) {
			compiled = append(compiled, c.Path)
		}
	}
	if len(compiled) == 0 {
		return nil, nil
	}
	listed, _ := w.agentView().git(ctx, "ls-files", "-z") // nothing is staged in an index that is ruined
	return missingFrom(listed.Fields(), compiled), ctx.Err()
}

// isCompiled reports whether a change adds a program, an object file or Python's cached bytecode.
func (w *Workspace) isCompiled(c git.Change) bool {
	if path.Base(path.Dir(c.Path)) == "__pycache__" {
		return true
	}
	isObject := c.New.Mode == git.ModeFile && path.Ext(c.Path) == ".o"
	if !isObject && c.New.Mode != git.ModeExecutable {
		return false
	}
	start, _ := readStart(filepath.Join(w.Dir, c.Path)) // what cannot be read is kept
	startsWith := func(magic string) bool { return strings.HasPrefix(string(start), magic) }
	return slices.ContainsFunc(machineCodeStarts, startsWith)
}
