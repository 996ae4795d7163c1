package proc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/must"
)

func TestSandboxConfinesWrites(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	s := supervise(t, root)
	free := s.Host(Place{Dir: root, Env: os.Environ()})
	start(t, free, shell("mkdir work checkout; echo mine >checkout/file; touch granted; ln -s ../checkout work/link")).Wait()
	host := s.Host(Place{Dir: at("work"), Env: os.Environ(), Sandbox: &Sandbox{
		Writable: []string{at("work"), at("granted"), at("absent"), "", os.DevNull},
	}})
	for script, allowed := range map[string]bool{
		"mkdir a b && echo x >a/f && ln a/f b/f && rm -r a b": true,
		"echo x >../granted && echo x >/dev/null":             true,
		"cat ../checkout/file >/dev/stderr":                   true,
		"echo x >../checkout/new":                             false,
		"echo x >link/file":                                   false,
		"rm -f ../checkout/file":                              false,
		"mv ../checkout/file .":                               false,
		"mkdir ../absent":                                     false,
	} {
		if out, exit := outputOf(t, host, shell(script)); exit.OK() != allowed {
			t.Errorf("%s: %+v, %s", script, exit, out)
		}
	}
	out, _ := outputOf(t, free, shell("echo too >>checkout/file; cat checkout/file"))
	equal(t, out, "mine\ntoo\n")
}

func TestProbeSandboxLeavesNothing(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	must.Succeed(t, supervise(t, t.TempDir()).ProbeSandbox(t.Context(), scratch))
	left, err := os.ReadDir(scratch)
	must.Succeed(t, err)
	equal(t, len(left), 0)
}

// folders makes empty files under a new folder, and gives the function that names a path there.
func folders(t *testing.T, files ...string) (at func(string) string) {
	root := Resolve(t.TempDir())
	at = func(name string) string { return filepath.Join(root, name) }
	for _, name := range files {
		must.Succeed(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		must.Succeed(t, os.WriteFile(at(name), nil, 0o700))
	}
	return at
}

func TestTheDeepestPathOfASandboxDecides(t *testing.T) {
	t.Parallel()
	at := folders(t, "work/file", "beside", "repo/src/file", "repo/deps/file", "repo/deps/private/file",
		"cache/file", "cache/other/file", "cache/tool/bin/tool", "cache/tool/downloads/file")
	must.Succeed(t, os.Symlink("repo", at("link")))
	must.Succeed(t, os.Symlink("../src", at("repo/deps/link")))
	host := supervise(t, t.TempDir()).Host(Place{Dir: at(""), Env: os.Environ(), Sandbox: &Sandbox{
		Writable:   []string{at("work"), at("cache"), at("cache/tool/downloads")},
		ReadOnly:   []string{at("cache/tool")},
		Unreadable: []string{at("link"), at("repo/deps/private")},
		Readable:   []string{at("repo/deps")},
	}})
	for script, allowed := range map[string]bool{
		"cat beside repo/deps/file link/deps/file": true,
		"ls repo/src":                                 true,
		"echo x >work/new && cat work/new":            true,
		"cat repo/src/file":                           false,
		"cat link/src/file":                           false,
		"cat repo/deps/link/file":                     false,
		"cat repo/deps/private/file":                  false,
		"echo x >cache/file; echo x >cache/other/new": true,
		"echo x >cache/tool/downloads/new":            true,
		"mkdir cache/new":                             true,
		"echo x >cache/tool/bin/tool":                 false,
		"rm cache/tool/bin/tool":                      false,
		"echo x >cache/tool/settings":                 false,
	} {
		if out, exit := outputOf(t, host, shell("set -e; "+script)); exit.OK() != allowed {
			t.Errorf("%s: %+v, %s", script, exit, out)
		}
	}
}

func TestSeatbeltOptions(t *testing.T) {
	t.Parallel()
	sandbox := Sandbox{
		Writable:   []string{"/cache/tool/downloads", `/work ") (allow default`, "/cache"},
		ReadOnly:   []string{"/cache/tool"},
		Unreadable: []string{"/repo/.git/pawl", "/repo"},
		Readable:   []string{"/repo/.git"},
	}
	equal(t, strings.ReplaceAll(strings.Join(sandbox.SeatbeltOptions(), "\n"), "-D\n", "-D "), `-D P0=/cache
-D P1=/cache/tool
-D P2=/cache/tool/downloads
-D P3=/work ") (allow default
-D P4=/repo
-D P5=/repo/.git
-D P6=/repo/.git/pawl
-p
(version 1)
(allow default)
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(deny file-write*)
(allow file-write* (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd"))
(allow file-write* (subpath (param "P0")))
(deny file-write* (subpath (param "P1")))
(allow file-write* (subpath (param "P2")))
(allow file-write* (subpath (param "P3")))
(deny file-read-data process-exec (subpath (param "P4")))
(allow file-read-data process-exec (subpath (param "P5")))
(deny file-read-data process-exec (subpath (param "P6")))
(allow file-read-data (vnode-type DIRECTORY))
`)
}

// canWrite reads a sandbox's rules as the system would.
func canWrite(sandbox Sandbox, path string) (allowed bool) {
	for _, r := range sandbox.writeRules() {
		if Within(path, r.path) {
			allowed = r.allow
		}
	}
	return allowed
}

func TestSharedSandbox(t *testing.T) {
	at := folders(t, "bin/go", "home/file", "repo/file", "temp/file")
	must.Succeed(t, os.WriteFile(at("goenv"), []byte("GOMODCACHE="+at("modules")+"\n"), 0o600))
	must.Succeed(t, os.Symlink(at("repo"), at("link")))
	for name, value := range map[string]string{
		"HOME": at("home"), "PATH": at("bin"), "TMPDIR": at("temp"), "GOENV": at("goenv"),
		"GOCACHE": at("link/cache"), "GOMODCACHE": "", "GOPATH": "", "CARGO_HOME": "",
	} {
		t.Setenv(name, value)
	}
	grants := func(protected, path string) bool { return canWrite(SharedSandbox([]string{protected}, nil), path) }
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
	sandbox := thisMachine("darwin").sharedSandbox([]string{at("repo")}, nil)
	for name, want := range map[string]bool{
		"DARWIN_USER_CACHE_DIR/clang": true, "DARWIN_USER_TEMP_DIR/xcrun_db": true,
		"home/Library/Caches/new": true, "home/Library/Logs/new": true, "home/Library/Developer/Xcode": true,
		"home/Library/Developer/Toolchains/file": false, "home/Library/Keychains/file": false,
	} {
		if canWrite(sandbox, at(name)) != want {
			t.Errorf("%s: want writable to be %t", name, want)
		}
	}
}
