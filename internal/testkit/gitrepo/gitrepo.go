// Package gitrepo makes real git repositories for tests, cut off from the
// configuration of whoever runs them.
package gitrepo

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/gitid"
)

// Repo is a checkout that lasts as long as its test.
type Repo struct {
	Dir string
	t   testing.TB
}

// RefFormat is how the tests' repositories keep their refs: "files", unless PAWL_TEST_REF_FORMAT says "reftable", which
// needs git 2.45 or later on PATH.
func RefFormat() string { return cmp.Or(os.Getenv("PAWL_TEST_REF_FORMAT"), "files") }

// New makes a repository on the branch main, with an identity and no commits.
// It sets environment variables, so the test cannot be parallel.
func New(t testing.TB, initFlags ...string) *Repo {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_DEFAULT_REF_FORMAT", RefFormat())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL"} {
		t.Setenv(name, "") // restores it after the test
		_ = os.Unsetenv(name)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := At(t, dir)
	r.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, initFlags...)...)
	r.Git("config", "user.name", "Test User")
	r.Git("config", "user.email", "user@example.com")
	return r
}

// At wraps an existing checkout.
func At(t testing.TB, dir string) *Repo { return &Repo{Dir: dir, t: t} }

// Git runs git in the checkout and returns its trimmed output. A failure ends the test.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", append([]string{"-c", "gc.auto=0", "-c", "protocol.file.allow=always"}, args...)...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

// Write writes files by relative path. One that starts with #! is made executable.
func (r *Repo) Write(files map[string]string) {
	r.t.Helper()
	for name, text := range files {
		name = filepath.Join(r.Dir, name)
		mode := os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), mode); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Read returns a file's content, or "" if it does not exist.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.Dir, name))
	if err != nil && !os.IsNotExist(err) {
		r.t.Fatal(err)
	}
	return string(data)
}

// Commit writes files and commits everything in the checkout.
func (r *Repo) Commit(files map[string]string) gitid.Rev {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--no-verify", "--message=Change files")
	commit, tree, _ := strings.Cut(r.Git("rev-parse", "HEAD", "HEAD^{tree}"), "\n")
	return gitid.Rev{Commit: gitid.Commit(commit), Tree: gitid.Tree(tree)}
}

// CountProcesses returns a function that lists the git commands started since its last call.
func CountProcesses(t testing.TB) func() []string {
	trace := At(t, t.TempDir())
	t.Setenv("GIT_TRACE", filepath.Join(trace.Dir, "trace"))
	seen := 0
	return func() (commands []string) {
		text := trace.Read("trace")
		for _, rest := range strings.Split(text[seen:], "trace: built-in: git ")[1:] {
			commands = append(commands, strings.Fields(rest)[0])
		}
		seen = len(text)
		return commands
	}
}
