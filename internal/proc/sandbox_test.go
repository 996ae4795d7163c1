package proc

import (
	"os"
	"path/filepath"
	"slices"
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

func TestSharedWritable(t *testing.T) {
	root := resolve(t.TempDir())
	at := func(name string) string { return filepath.Join(root, name) }
	for _, dir := range []string{"bin", "home", "repo", "temp"} {
		must.Succeed(t, os.Mkdir(at(dir), 0o700))
	}
	must.Succeed(t, os.WriteFile(at("bin/go"), nil, 0o700))
	must.Succeed(t, os.WriteFile(at("goenv"), []byte("GOMODCACHE="+at("modules")+"\n"), 0o600))
	must.Succeed(t, os.Symlink(at("repo"), at("link")))
	for name, value := range map[string]string{
		"HOME": at("home"), "PATH": at("bin"), "TMPDIR": at("temp"), "GOENV": at("goenv"),
		"GOCACHE": at("link/cache"), "GOMODCACHE": "", "GOPATH": "", "CARGO_HOME": "",
	} {
		t.Setenv(name, value)
	}
	grants := func(protected, path string) bool {
		return slices.ContainsFunc(SharedWritable([]string{protected}), func(dir string) bool { return within(path, dir) })
	}
	for _, path := range []string{at("modules"), at("home/go/pkg/sumdb"), at("temp"), os.DevNull} {
		equal(t, grants(at("repo"), path), true)
	}
	equal(t, grants(at("repo"), at("repo/cache")), false)
	equal(t, exists(at("repo/cache")) || exists(at("home/.cargo")), false)
	equal(t, grants(at("temp/workspaces/later"), at("temp")), false)
	equal(t, grants("/elsewhere", at("home")), false)
}
