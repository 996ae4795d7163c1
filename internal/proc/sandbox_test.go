package proc

import (
	"os"
	"path/filepath"
	"testing"

	"pawl/internal/sandbox"
	"pawl/internal/testkit/must"
)

func TestSandboxConfinesWrites(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	s := supervise(t, root)
	free := s.Host(Place{Dir: root, Env: os.Environ()})
	start(t, free, shell("mkdir work checkout; echo mine >checkout/file; touch granted; ln -s ../checkout work/link")).Wait()
	host := s.Host(Place{Dir: at("work"), Env: os.Environ(), Sandbox: &sandbox.Rules{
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
	root := sandbox.Resolve(t.TempDir())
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
	host := supervise(t, t.TempDir()).Host(Place{Dir: at(""), Env: os.Environ(), Sandbox: &sandbox.Rules{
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
