package caches

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pawl/internal/sandbox"
	"pawl/internal/testkit/must"
)

func equal(t *testing.T, got, want bool) {
	t.Helper()
	if got != want {
		t.Errorf("got %t, want %t", got, want)
	}
}

// folders makes empty files under a new folder, and gives the function that names a path there.
func folders(t *testing.T, files ...string) (at func(string) string) {
	root := sandbox.Resolve(t.TempDir())
	at = func(name string) string { return filepath.Join(root, name) }
	for _, name := range files {
		must.Succeed(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		must.Succeed(t, os.WriteFile(at(name), nil, 0o700))
	}
	return at
}

// canWrite reads the rules as the system would: the deepest path decides.
func canWrite(rules sandbox.Rules, path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if slices.Contains(rules.Writable, path) {
			return true
		}
		if slices.Contains(rules.ReadOnly, path) {
			return false
		}
	}
	return false
}

func TestCachesAreWritableUnlessProtected(t *testing.T) {
	at := folders(t, "bin/go", "home/file", "repo/file", "temp/file")
	must.Succeed(t, os.WriteFile(at("goenv"), []byte("GOMODCACHE="+at("modules")+"\n"), 0o600))
	must.Succeed(t, os.Symlink(at("repo"), at("link")))
	for name, value := range map[string]string{
		"HOME": at("home"), "PATH": at("bin"), "TMPDIR": at("temp"), "GOENV": at("goenv"),
		"GOCACHE": at("link/cache"), "GOMODCACHE": "", "GOPATH": "", "CARGO_HOME": "",
	} {
		t.Setenv(name, value)
	}
	grants := func(protected, path string) bool { return canWrite(Rules([]string{protected}, nil), path) }
	for _, path := range []string{at("modules"), at("home/go/pkg/sumdb"), at("temp"), os.DevNull} {
		equal(t, grants(at("repo"), path), true)
	}
	equal(t, grants(at("repo"), at("repo/cache")), false)
	equal(t, exists(at("repo/cache")) || exists(at("home/.cargo")), false)
	equal(t, grants(at("temp/workspaces/later"), at("temp")), false)
	equal(t, grants("/elsewhere", at("home")), false)
}

func TestWhatAMacLetsCommandsWrite(t *testing.T) {
	at := folders(t, "bin/getconf", "DARWIN_USER_CACHE_DIR/file", "DARWIN_USER_TEMP_DIR/file", "home/Library/Logs/file",
		"home/Library/Caches/file", "home/Library/Developer/Toolchains/file", "home/Library/Keychains/file")
	must.Succeed(t, os.WriteFile(at("bin/getconf"), []byte("#!/bin/sh\necho \""+at("")+"/$1/\"\n"), 0o700))
	t.Setenv("HOME", at("home"))
	t.Setenv("PATH", at("bin"))
	rules := thisMachine("darwin").rules([]string{at("repo")}, nil)
	for name, want := range map[string]bool{
		"DARWIN_USER_CACHE_DIR/clang": true, "DARWIN_USER_TEMP_DIR/xcrun_db": true,
		"home/Library/Caches/new": true, "home/Library/Logs/new": true, "home/Library/Developer/Xcode": true,
		"home/Library/Developer/Toolchains/file": false, "home/Library/Keychains/file": false,
	} {
		if canWrite(rules, at(name)) != want {
			t.Errorf("%s: want writable to be %t", name, want)
		}
	}
}
