package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// What was built in the user's checkout holds the checkout's code, so it is as wrong for a check as the source itself.

var (
	// buildFolders are the names of folders that hold a build, given that git ignores them.
	buildFolders = slices.Concat(certainBuildFolders, likelyBuildFolders, []string{
		"bin", "lib", "gen", "generated", "classes", "build[-_]*", "builddir", "dist-*",
	})
	// codeFiles are files that a program loads as code.
	codeFiles = []string{"*.js", "*.mjs", "*.cjs", "*.node", "*.wasm", "*.so", "*.dylib", "*.a", "*.jar", "*.class"}
)

// isBuildOutput reports whether an ignored path of a checkout looks built from that checkout's source.
func isBuildOutput(root, name string) bool {
	full := filepath.Join(root, name)
	info, err := os.Lstat(full)
	switch {
	case err != nil || hasPart(filepath.Clean(name), installedNames) || holdsDependencies(full):
		return false
	case holdsDependencies(filepath.Dir(full)): // the bin and lib of a virtual environment
		return false
	case info.IsDir():
		return matchesAny(info.Name(), buildFolders)
	}
	return info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || matchesAny(info.Name(), codeFiles))
}

// IsBuildOutput reports whether an ignored path of the user's checkout looks built from its source.
func (p *Pool) IsBuildOutput(name string) bool { return isBuildOutput(p.repo.Root, name) }

// addIgnored sorts a checkout's ignored paths. Some folders are listed along with their content.
func (u *userFiles) addIgnored(root string, names []string, holdsHome bool) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		path := filepath.Join(root, name)
		switch {
		case holdsHome || u.kindOf(path) == local || !isBuildOutput(root, name):
			u.tops[path] = local
		default:
			u.tops[path] = source
			u.addInstalledIn(path)
		}
	}
}

// addInstalledIn keeps as local the dependencies at the top of a build folder, such as build/venv.
func (u *userFiles) addInstalledIn(folder string) {
	entries, _ := os.ReadDir(folder) // a file has none
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); holdsDependencies(path) {
			u.tops[path] = local
		}
	}
}

// withCheckoutTools ends an agent's PATH with the checkout's build folders that the user has on it,
// since the agent's own program may be installed there. The workspace's come first.
func (p *Pool) withCheckoutTools(env []string) []string {
	var folders []string
	for _, folder := range filepath.SplitList(valueOf(p.opts.Env, "PATH")) {
		name, inside := p.inCheckout(realPath(folder))
		if filepath.IsAbs(folder) && inside && hasPart(name, buildFolders) {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return env
	}
	return append(env, "PATH="+valueOf(env, "PATH")+":"+strings.Join(folders, ":"))
}
